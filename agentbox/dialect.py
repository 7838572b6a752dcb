"""What differs between Python 2.3 and today's, behind one set of names."""

import binascii
import os
import sys
import time

MYPY = False
if MYPY:
    import threading as threading
    from typing import Any, Callable
else:
    try:
        import threading
    except ImportError:  # classic Mac OS
        import dummy_threading as threading

NEWLINE = "\n".encode("ascii")
EMPTY = NEWLINE[:0]
TEXT = type(EMPTY.decode("ascii"))
REPLACEMENT = binascii.unhexlify("efbfbd".encode("ascii")).decode("utf-8")

REFUSALS = (EnvironmentError, os.error)  # MacPython's own error is no kind of the first

lstat = getattr(os, "lstat", os.stat)  # MacPython has none
monotonic = getattr(time, "monotonic", time.time)  # type: Callable[[], float]


def is_text(value):
    # type: (object) -> bool
    return isinstance(value, (str, TEXT))


def text(value, encoding="utf-8"):
    # type: (Any, str) -> str
    if isinstance(value, type(EMPTY)):
        return value.decode(encoding, "replace")
    return TEXT(value)


def raw(value):
    # type: (str | bytes) -> bytes
    if isinstance(value, type(EMPTY)):
        return value
    return TEXT(value).encode("utf-8")


def describe_error():
    # type: () -> str
    """The exception being handled, in words."""
    error = sys.exc_info()[1]  # type: Any
    if getattr(error, "strerror", None) and getattr(error, "filename", None):
        return "%s: '%s'" % (text(error.strerror), text(error.filename))
    try:
        return text(str(error)) or error.__class__.__name__
    except UnicodeError:
        return " ".join([text(part) for part in error.args])


def attempt(function, *arguments):
    # type: (Callable[..., Any], *Any) -> Any
    """What `function` returns; nothing, if the system refuses."""
    try:
        return function(*arguments)
    except REFUSALS:
        return None


def in_background(function, *arguments):
    # type: (Callable[..., object], *Any) -> None
    thread = threading.Thread(target=function, args=arguments)
    if hasattr(thread, "daemon"):
        thread.daemon = True
    else:
        thread.setDaemon(True)
    thread.start()


def holding(lock, function, *arguments):
    # type: (Any, Callable[..., Any], *Any) -> Any
    lock.acquire()
    try:
        return function(*arguments)
    finally:
        lock.release()


def read_end(path, size):
    # type: (str | bytes, int) -> bytes
    """Up to `size` bytes from the end of a file."""
    source = open(path, "rb")
    try:
        source.seek(max(0, os.path.getsize(path) - size))
        return source.read(size)
    finally:
        source.close()


def write(path, data, mode="wb"):
    # type: (str | bytes, bytes, str) -> None
    target = open(path, mode)
    try:
        target.write(data)
    finally:
        target.close()


def make_folder(path):
    # type: (str | bytes) -> None
    try:
        os.makedirs(path)
    except REFUSALS:
        if not os.path.isdir(path):
            raise


def in_order(items):
    # type: (Any) -> list[Any]
    ordered = list(items)
    ordered.sort()
    return ordered
