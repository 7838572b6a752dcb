"""From a file and its arguments to the one line that Windows starts a program with."""

import os
import re
import sys

from agentbox.dialect import TEXT
from agentbox.windows import api
from agentbox.windows.api import kernel32, shell32

PROGRAMS = (".exe", ".com", ".scr", ".pif", ".bat", ".cmd")


class Verbatim(TEXT):  # type: ignore[misc,valid-type]
    """An argument that is quoted already."""


def quote(argument):
    # type: (str) -> str
    """So that the C runtime reads it back as it was."""
    if isinstance(argument, Verbatim) or re.match(r'[^\s"&|<>^()]+\Z', argument):
        return argument
    return '"%s"' % re.sub(r"(\\+)\Z", r"\1\1", re.sub(r'(\\*)"', r'\1\1\\"', argument))


def join(argv):
    # type: (list[str]) -> str
    if os.path.splitext(argv[0])[1].lower() in (".bat", ".cmd") and re.search(r'["%\r\n]', "".join(argv)):
        raise ValueError("a batch file would take quotes, % and line ends in its arguments for commands")
    return " ".join([quote(argument) for argument in argv])


def locate(program, cwd, path):
    # type: (str, str | None, str) -> str
    program, found = os.path.normpath(program), api.room()
    folders = ";".join([os.path.normpath(cwd or "."), path])
    if not kernel32.SearchPath(folders, program, ".exe", len(found), found, None):
        if not os.path.isfile(program):
            raise api.Refused(program, 2)
        return program
    return api.read(found)


def command_for(argv, cwd, path):
    # type: (list[str], str | None, str) -> list[str]
    """What opening the file would run."""
    argv = [locate(argv[0], cwd, path)] + argv[1:]
    extension, opener = os.path.splitext(argv[0])[1].lower(), api.room()
    if extension in PROGRAMS:
        return argv
    if extension == ".msi":
        return [locate("msiexec", None, path), "/i"] + argv
    if extension == ".jar":
        return [locate("javaw", None, path), "-jar"] + argv
    if extension in (".py", ".pyw"):
        return [api.read(sys.executable)] + argv
    if shell32.FindExecutable(argv[0], None, opener) > 32 and api.read(opener).lower() != argv[0].lower():
        return [api.read(opener)] + argv
    return argv
