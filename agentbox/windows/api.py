"""Calling Windows: the same way on 32 and 64 bits, and with either kind of string."""

import ctypes
import sys

from agentbox.dialect import is_text, text

MYPY = False
if MYPY:
    from typing import Any

CTYPES = ctypes  # type: Any
DWORD, WORD, POINTER = ctypes.c_uint32, ctypes.c_uint16, ctypes.c_void_p
GENERIC_READ, GENERIC_WRITE = 0x80000000, 0x40000000
SHARE_ALL, SHARE_READ_WRITE = 7, 3
OPEN_EXISTING, OPEN_ALWAYS = 3, 4


class Strings:
    """NT has Unicode. Windows 98 has only its code page, and its build says so before anything is called."""

    wide = True


def native(words):
    # type: (Any) -> Any
    words = text(words, "mbcs")
    if Strings.wide:
        return words
    if words.encode("mbcs", "replace").decode("mbcs") != words:
        raise ValueError("this Windows has no letters for " + words)
    return words.encode("mbcs")


def letter():
    # type: () -> Any
    return (Strings.wide and CTYPES.c_wchar) or CTYPES.c_char


def room(size=1024):
    # type: (int) -> Any
    """For a string that a function gives back."""
    return (letter() * size)()


def held(words):
    # type: (str) -> Any
    """A string that a function may write to, or that has NULs in it."""
    return ((Strings.wide and CTYPES.create_unicode_buffer) or CTYPES.create_string_buffer)(native(words))


def read(filled):
    # type: (Any) -> str
    return text(getattr(filled, "value", filled), "mbcs")


def structure(*fields):
    # type: (*tuple[str, Any]) -> Any
    return type(ctypes.Structure)("Structure", (ctypes.Structure,), {"_fields_": list(fields)})  # type: ignore[misc]


class Library:
    """Its functions go by their names without A or W. Each returns a 32-bit number, which is enough for a handle."""

    def __init__(self, name):
        # type: (str) -> None
        self.name = name
        self.loaded = None  # type: Any

    def find(self, name):
        # type: (str) -> Any
        if self.loaded is None:
            options = (hasattr(ctypes, "get_last_error") and {"use_last_error": True}) or {}
            self.loaded = CTYPES.WinDLL(self.name, **options)
        return getattr(self.loaded, name + "AW"[Strings.wide], None) or getattr(self.loaded, name, None)

    def __getattr__(self, name):
        # type: (str) -> Any
        function = not name.startswith("_") and self.find(name)
        if not function:
            raise AttributeError("this Windows has no " + name)
        return lambda *arguments: function(*[passed(each) for each in arguments])


def passed(argument):
    # type: (Any) -> Any
    if isinstance(argument, (int, type(2**64))):
        return POINTER(argument)  # as wide as any parameter; a plain number would leave half of a handle undefined
    if is_text(argument):
        return native(argument)
    if isinstance(argument, (ctypes.Structure, DWORD)):
        return ctypes.byref(argument)
    return argument


def last_error():
    # type: () -> int
    return int(getattr(ctypes, "get_last_error", CTYPES.GetLastError)())


class Refused(OSError):
    def __init__(self, what, code):
        # type: (str, int) -> None
        OSError.__init__(self)
        self.code, self.filename = code, text(what, "mbcs")
        self.strerror = text(CTYPES.FormatError(code), "mbcs").strip(". \r\n")
        if code in (2, 3):  # in the words that techniques know, whatever the language of this Windows
            self.strerror = "No such file or directory"


def must(result, what):
    # type: (int, str) -> int
    if result in (0, -1):
        raise Refused(what, last_error())
    return result


def version():
    # type: () -> tuple[int, ...]
    system = sys  # type: Any
    return tuple(system.getwindowsversion()[:3])


kernel32, user32, gdi32 = Library("kernel32"), Library("user32"), Library("gdi32")
advapi32, shell32, crypt32 = Library("advapi32"), Library("shell32"), Library("crypt32")
