"""Run by gdb: runs the loaded program, and prints the call stack at the sink and how the run ended.

Frames are given as an object and a link-time address, so that they compare with a manifest even when stripped.
"""

import json
import os

import gdb

request = json.loads(os.environ["ASSAY_OBSERVE"])


def load_biases():
    """Each mapping of a file as (start, end, object, bias)."""
    mappings, biases = [], {}
    with open(f"/proc/{gdb.selected_inferior().pid}/maps") as maps:
        for fields in (line.rstrip("\n").split(maxsplit=5) for line in maps):
            if len(fields) < 6 or not fields[5].startswith("/"):
                continue
            start, end = (int(bound, 16) for bound in fields[0].split("-"))
            name = os.path.basename(fields[5])
            fixed = name == request["program"] and not request["pie"]
            mappings.append((start, end, name, biases.setdefault(name, 0 if fixed else start)))
    return mappings


def break_at(place):
    if "address" not in place:
        return gdb.Breakpoint(place["name"])
    bias = next(bias for _, _, name, bias in load_biases() if name == place["object"])
    return gdb.Breakpoint(f"*{bias + int(place['address'], 16)}")


def call_stack():
    """Outermost first. A return address is moved back into its call."""
    mappings, frames, frame = load_biases(), [], gdb.newest_frame()
    while frame:
        pc = frame.pc() - (1 if frames else 0)
        name, bias = next((name, bias) for start, end, name, bias in mappings if start <= pc < end)
        frames.insert(0, {"object": name, "address": pc - bias})
        frame = frame.older()
    return frames


seen = {"stack": None, "signal": None}


def on_stop(event):
    if isinstance(event, gdb.SignalEvent):
        seen["signal"] = event.stop_signal


gdb.events.stop.connect(on_stop)
gdb.execute("set startup-with-shell off")
gdb.execute("set disable-randomization off")
gdb.execute("unset environment")
for variable, value in request["env"].items():
    gdb.execute(f"set environment {variable}={value}")

# At main, every library is mapped.
gdb.execute("starti " + " ".join(request["args"]))
at_main = break_at(request["main"])
gdb.execute("continue")
assert at_main.hit_count == 1
at_sink = break_at(request["sink"])
gdb.execute("continue")
if at_sink.hit_count > 0:
    seen["stack"] = call_stack()
print("\nobserved " + json.dumps(seen))
