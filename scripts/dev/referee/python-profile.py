"""Runs a script under sys.setprofile and appends the functions that ran to a file, one JSON array a line.

Usage: python python-profile.py OUTPUT SCRIPT [ARGUMENT...]
A function is [file, line, name]. Its line is that of its first decorator, and a module's name is <module>.
"""
import atexit
import json
import os
import runpy
import sys
import threading

output, sys.argv = sys.argv[1], sys.argv[2:]
ran = {}


def note(frame, event, _):
    if event == "call":
        ran[id(frame.f_code)] = frame.f_code


def save():
    sys.setprofile(None)
    with open(output, "a", encoding="utf-8") as file:
        for code in list(ran.values()):
            if os.path.isfile(code.co_filename):
                print(json.dumps([os.path.realpath(code.co_filename), code.co_firstlineno, code.co_name]), file=file)


atexit.register(save)
sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
threading.setprofile(note)
sys.setprofile(note)
runpy.run_path(sys.argv[0], run_name="__main__")
