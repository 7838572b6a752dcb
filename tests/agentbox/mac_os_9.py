"""Runs a file on Python 2.7 as MacPython would: no threads or JSON, paths with colons in MacRoman, and a Finder.

A stand-in, for the calls that the agent makes. The disks are the folders in ./disks. A file's first four bytes
are its creator, and an application runs until it is told to quit.
"""

import os
import shutil
import sys
import types

import __builtin__
import macpath

DISKS = os.path.abspath("disks")
FOLDERS = {"pref": "Preferences", "temp": "Temporary Items", "trsh": "Trash", "strt": "Startup Items"}
running = {"MACS": "Finder", "Pyth": "PythonInterpreter"}


def on_host(path):
    assert isinstance(path, str) and ":" in path[1:], "%r is no full Mac path" % path
    return "/".join([DISKS] + [name.replace("/", ":") for name in path.decode("mac-roman").encode("utf-8").split(":")])


def translated(function, paths=1):
    return lambda *arguments: function(*(list(map(on_host, arguments[:paths])) + list(arguments[paths:])))


def module(name, **contents):
    made = sys.modules[name] = types.ModuleType(name)
    vars(made).update(contents)
    return made


def creator_of(path):
    with open(path, "rb") as file:
        return file.read(4)


def launch(path):
    if creator_of(path) != "????":
        running[creator_of(path)] = macpath.basename(path)


def copy(source, target, createpath, copydates):
    with open(source, "rb") as old:
        with open(target, "wb") as new:
            shutil.copyfileobj(old, new)
    os.utime(target, (os.stat(source).st_mtime,) * 2)


class Namespace:
    def __init__(self, **contents):
        vars(self).update(contents)


for name in FOLDERS.values():
    if not os.path.isdir(DISKS + "/Macintosh HD/" + name):
        os.makedirs(DISKS + "/Macintosh HD/" + name)
with open(sys.argv[1]) as file:
    program = compile(file.read(), sys.argv.pop(1), "exec")

module("findertools", launch=launch, processes=lambda: [(name, code) for code, name in running.items()])
module("aetools", TalkTo=lambda creator: Namespace(send=lambda suite, event: running.pop(creator)))
module("gestalt", gestalt={"sysv": 0x922, "ram ": 1 << 29}.get)
module("macostools", copy=copy)
module(
    "MacOS",
    GetCreatorAndType=lambda path: (creator_of(path), "APPL"),
    SetCreatorAndType=lambda *details: sys.stdout.write("%s is %s %s\n" % details),
)
module(
    "Carbon",
    Folder=Namespace(FindFolder=lambda disk, code, create: (-1, code)),
    File=Namespace(FSSpec=lambda spec: Namespace(as_pathname=lambda: "Macintosh HD:" + FOLDERS[spec[1]])),
    Qd=Namespace(GetQDGlobalsScreenBits=lambda: Namespace(bounds=(0, 0, 800, 600))),
)
for name in ("stat", "lstat", "mkdir", "rmdir", "remove", "utime"):
    setattr(os, name, translated(getattr(os, name)))
list_on_host = translated(os.listdir)
os.listdir = lambda path: [name.decode("utf-8").encode("mac-roman").replace(":", "/") for name in list_on_host(path)]
os.rename, os.path, os.curdir = translated(os.rename, 2), macpath, ":"
__builtin__.open = translated(open)
sys.modules.update(dict.fromkeys(["thread", "json", "subprocess", "ctypes"]))
sys.modules.pop("threading", None)

eval(program, {"__name__": "__main__"})
