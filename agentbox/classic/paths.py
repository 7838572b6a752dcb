"""`/Macintosh HD/work/a` on the wire is `Macintosh HD:work:a` here. A slash in a name is a colon there, as in OS X."""

import unicodedata

from agentbox.dialect import is_text, text

MYPY = False
if MYPY:
    from typing import Any

MAX_NAME = 31


def to_mac(path):
    # type: (str) -> Any
    if not is_text(path):
        raise TypeError("a path is text")
    names = [name for name in unicodedata.normalize("NFC", text(path)).split("/") if name not in ("", ".")]
    if not path.startswith("/") or not names or ".." in names:
        raise ValueError("%s does not start with a disk; write it as in /Macintosh HD/work" % path)
    if max([len(name) for name in names]) > MAX_NAME:
        raise ValueError("%s has a name of more than %d characters; shorten it" % (path, MAX_NAME))
    try:
        return (":".join([name.replace(":", "/") for name in names]) + ":" * (len(names) == 1)).encode("mac-roman")
    except UnicodeError:
        raise ValueError("%s has letters that MacRoman lacks; rename it" % path)


def from_mac(path):
    # type: (Any) -> str
    return "/" + "/".join([name.replace("/", ":") for name in text(path, "mac-roman").split(":") if name])
