"""The registry."""

import binascii
import os
import re
import sys

from agentbox.dialect import EMPTY, attempt, text
from agentbox.windows import api

MYPY = False
if MYPY:
    from typing import Any

winreg = __import__((sys.version_info[0] > 2 and "winreg") or "_winreg")  # type: Any

ROOTS = {
    "HKCR": "HKEY_CLASSES_ROOT",
    "HKCU": "HKEY_CURRENT_USER",
    "HKLM": "HKEY_LOCAL_MACHINE",
    "HKU": "HKEY_USERS",
    "HKCC": "HKEY_CURRENT_CONFIG",
}
TYPES = {1: "string", 2: "expandable", 4: "dword", 7: "strings", 11: "qword"}
WRITABLE = {"string": 1, "expandable": 2, "dword": 4}
VIEW = ("PROCESSOR_ARCHITEW6432" in os.environ and 0x100) or 0
"""A 32-bit Python on 64-bit Windows sees what regedit sees."""
ENVIRONMENTS = (r"HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment", r"HKCU\Environment")


def split(key):
    # type: (str) -> tuple[Any, str]
    root, path = (key.strip("\\").split("\\", 1) + [""])[:2]
    root = ROOTS.get(root.upper(), root.upper())
    if root not in ROOTS.values():
        raise ValueError("%s is not a registry key; start it with HKLM\\, HKCU\\, HKCR\\, HKU\\ or HKCC\\" % key)
    return getattr(winreg, root), path


def describe(name, value, kind):
    # type: (str, Any, int) -> dict[str, Any]
    if kind == 4:
        value = value % 2**32
    elif kind == 7:
        value = "\n".join(value)
    elif kind not in TYPES or isinstance(value, type(EMPTY)):
        value, kind = binascii.hexlify(value or EMPTY), 3
    return {"name": api.read(name), "type": TYPES.get(kind, "binary"), "value": text(value)}


def values_of(key):
    # type: (str) -> dict[str, str]
    found = attempt(Registry().do_get_registry, key) or {"values": []}
    return dict([(each["name"].upper(), each["value"]) for each in found["values"]])


def session_variables():
    # type: () -> dict[str, str]
    """What a new logon would get, such as the PATH that an installer has added to since the agent started."""
    found, path = {}, []
    for key in ENVIRONMENTS:
        for name, value in values_of(key).items():
            found[name] = re.sub(r"%(\w+)%", lambda each: api.read(os.environ.get(each.group(1), each.group())), value)
            if name == "PATH":
                path += found[name].split(";")
    inherited = [each for each in api.read(os.environ.get("PATH", "")).split(";") if each not in path]
    found["PATH"] = ";".join(path + inherited)
    found.pop("USERNAME", None)  # the machine's own says SYSTEM
    return found


class Registry:
    def do_get_registry(self, key):
        # type: (str) -> dict[str, Any] | None
        root, path = split(key)
        try:
            opened = winreg.OpenKey(root, path, 0, winreg.KEY_READ | VIEW)
        except OSError:
            if getattr(sys.exc_info()[1], "winerror", None) != 2:
                raise
            return None
        try:
            keys, values = winreg.QueryInfoKey(opened)[:2]
            return {
                "keys": [api.read(winreg.EnumKey(opened, index)) for index in range(keys)],
                "values": [describe(*winreg.EnumValue(opened, index)) for index in range(values)],
            }
        finally:
            opened.Close()

    def do_set_registry(self, key, name, value, type="string"):
        # type: (str, str, Any, str) -> None
        """Makes the key if need be. The empty name is the key's default value."""
        if type not in WRITABLE:
            raise TypeError("a value's type is string, expandable or dword")
        root, path = split(key)
        if type == "dword":
            value = number(text(value))
        if VIEW:
            opened = winreg.CreateKeyEx(root, path, 0, winreg.KEY_WRITE | VIEW)
        else:
            opened = winreg.CreateKey(root, path)
        try:
            winreg.SetValueEx(opened, name, 0, WRITABLE[type], value)
            winreg.FlushKey(opened)
        finally:
            opened.Close()


def number(written):
    # type: (str) -> int
    if re.match(r"(0[xX][0-9a-fA-F]+|[0-9]+)\Z", written):
        value = int(written, (written[1:2].lower() == "x" and 16) or 10)
        if value < 2**32:
            return value - 2**32 * (value >= 2**31 and sys.version_info[0] == 2)  # which takes only a signed one
    raise ValueError("%s is not a dword; give a number from 0 to 0xFFFFFFFF" % written)
