/**
 * Programs that start at `main.py`, with the expectation beside each function. The full suite also runs them, and
 * checks that every `reachable` function runs and that no `present_unreached` one does.
 */
const SITE = ".venv/lib/python3.11/site-packages";

export const PROGRAMS = {
  "functions, closures and containers": {
    "main.py": `
def used(): return "x"  # expect: reachable
def unused(): pass  # expect: present_unreached
def only_held(): pass  # expect: present_unreached
def by_key(): pass  # expect: reachable
def other_key(): pass  # expect: present_unreached
def default(): pass  # expect: reachable
def first(): pass  # expect: reachable
def second(): pass  # expect: present_unreached
def yielded(): pass  # expect: reachable
def keyword(): pass  # expect: reachable
def rank(x): return x  # expect: reachable
def walrus(): pass  # expect: reachable
def rebound(): pass  # expect: reachable
def outer(f=default):  # expect: reachable
    held = None
    def inner():  # expect: reachable
        nonlocal held
        held = rebound
    def idle(): pass  # expect: present_unreached
    inner(); held(); f()
def generate():  # expect: reachable
    yield yielded
def forward(*args, **kwargs): return take(*args, **kwargs)
def take(a, b, *, c): a(); c()
held = [only_held]
print(len(held), f"{used()}")
{"a": by_key, "b": other_key}["a"]()
outer()
forward(first, second, c=keyword)
[g() for g in generate()]
sorted([1, 2], key=rank)
if (w := walrus if held else None): w()
`,
  },
  "classes, descriptors and special methods": {
    "main.py": `
import functools
class Field:
    def __set_name__(self, owner, name): pass  # expect: reachable
    def __get__(self, obj, owner): return 1  # expect: reachable
    def __set__(self, obj, value): pass  # expect: reachable
class Base:
    def __init_subclass__(cls): pass  # expect: reachable
    def hidden(self): pass  # expect: present_unreached
    def step(self): super().step()  # expect: reachable
    def __secret(self): pass  # expect: reachable
    def tell(self): self.__secret()
class Mixin:
    def step(self): pass  # expect: reachable
class Child(Base, Mixin):
    field = Field()
    def hidden(self): pass  # expect: reachable
    def __secret(self): pass  # expect: present_unreached
    @property
    def size(self): return 1  # expect: reachable
    @size.setter
    def size(self, value): pass  # expect: reachable
    @property
    def idle(self): pass  # expect: present_unreached
    @functools.cached_property
    def cached(self): pass  # expect: reachable
    @classmethod
    def make(cls): return cls()  # expect: reachable
    @staticmethod
    def plain(): pass  # expect: reachable
    def __add__(self, other): return self  # expect: reachable
    def __sub__(self, other): pass  # expect: present_unreached
    def __rmul__(self, other): pass  # expect: reachable
    def __getitem__(self, key): pass  # expect: reachable
    def __iter__(self): return iter([])  # expect: reachable
    def __enter__(self): return self  # expect: reachable
    def __exit__(self, *error): pass  # expect: reachable
    def __call__(self): pass  # expect: reachable
    def __str__(self): return ""  # expect: reachable
    def __del__(self): pass  # expect: reachable
class Never:
    def __init__(self): pass  # expect: present_unreached
    def __repr__(self): pass  # expect: present_unreached
c = Child.make()
c.hidden(); c.step(); c.tell(); c.plain(); c.cached
c.field = c.field
type(c).extra = 1
c.size += 1
with c + c as entered: entered()
2 * c; c[0]; list(c); print(c)
del c, entered
`,
  },
  "metaclasses, decorators, dataclasses and match": {
    "main.py": `
import asyncio, contextlib, dataclasses, functools
plugins = []
class Meta(type):
    def __new__(mcs, name, bases, namespace):  # expect: reachable
        made = super().__new__(mcs, name, bases, namespace)
        plugins.append(made)
        return made
    def __init__(cls, name, bases, namespace): pass  # expect: reachable
    def __call__(cls): return super().__call__()  # expect: reachable
class Plugin(metaclass=Meta):
    def __init__(self): pass  # expect: reachable
    def start(self): pass  # expect: reachable
    def stop(self): pass  # expect: present_unreached
for each in plugins: each().start()
def logged(f):
    @functools.wraps(f)
    def wrapper(*args): return f(*args)
    return wrapper
@logged
def called(): pass  # expect: reachable
@logged
def decorated_only(): pass  # expect: present_unreached
@functools.lru_cache(maxsize=2)
def cached(): pass  # expect: reachable
@contextlib.contextmanager
def managed(): yield called  # expect: reachable
def stored(): pass  # expect: reachable
def factory(): pass  # expect: reachable
def partly(a, b): pass  # expect: reachable
@dataclasses.dataclass
class Job:
    work: object
    extra: object = dataclasses.field(default_factory=factory)
    def __post_init__(self): pass  # expect: reachable
    def idle(self): pass  # expect: present_unreached
async def fetch(): return cached  # expect: reachable
async def start(): (await fetch())()
with managed() as f: f()
match Job(stored):
    case Job(work=found): found()
functools.partial(partly, 1)(2)
asyncio.run(start())
`,
  },
  "what the standard library is handed": {
    "main.py": `
import ast, json, threading, enum
class Visitor(ast.NodeVisitor):
    def visit_Name(self, node): pass  # expect: reachable
class Idle(ast.NodeVisitor):
    def visit_Name(self, node): pass  # expect: present_unreached
class Colour(enum.Enum):
    RED = 1
    def __init__(self, value): pass  # expect: reachable
def work(): pass  # expect: reachable
def encode(value): return 1  # expect: reachable
def unused(): pass  # expect: present_unreached
Visitor().visit(ast.parse("x"))
thread = threading.Thread(target=work); thread.start(); thread.join()
json.dumps({1}, default=encode)
`,
  },
  "packages and imports": {
    "main.py": `
from typing import TYPE_CHECKING
import app.deep.leaf, space.part
from app import *
from app import lazy, swapped
from dep import exported
if TYPE_CHECKING:
    import typed
app.deep.leaf.go(); space.part.go(); starred(); lazy(); exported(); swapped.go()
`,
    "typed.py": "def idle(): pass  # expect: present_unreached\nidle()\n",
    "space/part.py": "def go(): pass  # expect: reachable\n",
    "app/__init__.py": `
from .tools import *
def __getattr__(name):  # expect: reachable
    if name != "lazy": raise AttributeError(name)
    from .late import lazy
    return lazy
`,
    "app/late.py": "def lazy(): pass  # expect: reachable\n",
    "app/swapped.py": `
import sys
class Module:
    def go(self): pass  # expect: reachable
sys.modules[__name__] = Module()
`,
    "app/tools.py": `
__all__ = ["starred"]
def starred(): pass  # expect: reachable
def sibling(): pass  # expect: reachable
def demo(): pass  # expect: present_unreached
if __name__ == "__main__":
    demo()
`,
    "app/deep/__init__.py": "",
    "app/deep/leaf.py": "\ufefffrom ..tools import sibling\r\ndef go(): sibling()  # expect: reachable\r\n",
    ".venv/pyvenv.cfg": "",
    [`${SITE}/dep/__init__.py`]: "from ._impl import real as exported, unused\n",
    [`${SITE}/dep/_impl.py`]:
      "def real(): pass  # expect: reachable\ndef unused(): pass  # expect: present_unreached\n",
    [`${SITE}/idle.py`]: "def idle(): pass  # expect: present_unreached\nidle()\n",
  },
  "computed names taint only what fits": {
    "main.py": `
import importlib, os
name = os.environ.get("CHOICE", "one")
class Commands:
    def cmd_one(self): pass  # expect: conditionally_reachable
    def helper(self): pass  # expect: present_unreached
    def spelt(self): pass  # expect: reachable
def evaluated(): pass  # expect: reachable
def unused(): pass  # expect: present_unreached
getattr(Commands(), "cmd_" + name)()
getattr(Commands(), "sp" + "elt")()
importlib.import_module(f"plugins.{name}").run()
importlib.import_module(".fixed", "other").run()
eval("evaluated()")
`,
    "plugins/__init__.py": "",
    "plugins/one.py":
      "def run(): pass  # expect: conditionally_reachable\ndef idle(): pass  # expect: present_unreached\n",
    "other/fixed.py": "def run(): pass  # expect: reachable\n",
    "other/idle.py": "def run(): pass  # expect: present_unreached\n",
  },
  "globals by a computed name": {
    "main.py": `
import os, helper
def one(): pass  # expect: conditionally_reachable
globals()[os.environ.get("CHOICE", "one")]()
`,
    "helper.py": "def idle(): pass  # expect: present_unreached\n",
  },
  "evaluated text": {
    "main.py": 'import os\nexec(os.environ.get("CODE", "import hidden; hidden.run()"))\n',
    "hidden.py": "def run(): pass  # expect: conditionally_reachable\n",
  },
  "a dependency that imports what the environment names": {
    "main.py": 'import os, loader\nloader.load(os.environ.get("BACKEND", "back" "END".lower()))\n',
    ".venv/pyvenv.cfg": "",
    [`${SITE}/loader.py`]: "import importlib\ndef load(name): importlib.import_module(name).start()\n",
    [`${SITE}/backend.py`]: "def start(): pass  # expect: conditionally_reachable\n",
  },
  "a changed search path, and a file loaded by its path": {
    "main.py": `
import importlib.util, os, sys
here = os.path.dirname(__file__)
sys.path.insert(0, os.path.join(here, "extra"))
import tucked
tucked.run()
spec = importlib.util.spec_from_file_location("x", os.path.join(here, "by_path.py"))
module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
module.run()
`,
    "extra/tucked.py": "def run(): pass  # expect: reachable\ndef idle(): pass  # expect: present_unreached\n",
    "by_path.py": "def run(): pass  # expect: conditionally_reachable\n",
    "idle.py": "def run(): pass  # expect: present_unreached\n",
  },
  "a method that unseen code has wrapped": {
    "main.py": `
import functools
def callback(): pass  # expect: reachable
class Holder:
    def __init__(self, f): self.f = f
    @functools.singledispatchmethod
    def fire(self, x): self.f()  # expect: reachable
Holder(callback).fire(1)
`,
  },
};
