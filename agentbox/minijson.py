"""JSON, for the Pythons before 2.6, which have none."""

import binascii
import re

from agentbox.dialect import is_text, raw, text

MYPY = False
if MYPY:
    from typing import Any

SPACE = re.compile(r"[ \t\r\n]*")
SCALAR = re.compile(r"null|true|false|-?(?:0|[1-9][0-9]*)((?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")
# A piece at a time: the old matcher recurses for each repeat of a group, and gives up at 10,000.
PIECE = re.compile(r'([^"\\\x00-\x1f]+)|\\(["\\/bfnrt])|\\u([dD][89abAB]..\\u[dD][c-fC-F]..|[0-9a-fA-F]{4})')
UNSAFE = re.compile(r"[^ !#-\[\]-~]+")
WORDS = {"null": None, "true": True, "false": False}
ESCAPES = dict(zip('"\\/bfnrt', '"\\/\b\f\n\r\t'))  # noqa: B905
WHOLE_NUMBERS = (int, type(2**64))


def dumps(value):
    # type: (Any) -> str
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, WHOLE_NUMBERS):
        return "%d" % value
    if isinstance(value, float):
        return repr(value)
    if is_text(value):
        return '"%s"' % str(UNSAFE.sub(escape, text(value)))
    if isinstance(value, dict):
        return "{%s}" % ",".join(["%s:%s" % (dumps(text(key)), dumps(value[key])) for key in value])
    return "[%s]" % ",".join([dumps(item) for item in value])


def escape(found):
    # type: (Any) -> str
    digits = text(binascii.hexlify(found.group().encode("utf-16-be", "replace")))
    return "".join(["\\u" + digits[start : start + 4] for start in range(0, len(digits), 4)])


def loads(source):
    # type: (str) -> Any
    reader = Reader(source)
    value = reader.value()
    if reader.peek():
        raise reader.error()
    return value


class Reader:
    def __init__(self, source):
        # type: (str) -> None
        self.source, self.at = source, 0

    def error(self):
        # type: () -> ValueError
        return ValueError("this is not JSON, from character %d" % self.at)

    def match(self, pattern):
        # type: (Any) -> Any
        found = pattern.match(self.source, self.at)
        if not found:
            raise self.error()
        self.at = found.end()
        return found

    def peek(self):
        # type: () -> str
        self.match(SPACE)
        return self.source[self.at : self.at + 1]

    def take(self, mark):
        # type: (str) -> bool
        if self.peek() != mark:
            return False
        self.at += 1
        return True

    def value(self):
        # type: () -> Any
        if self.take('"'):
            return self.string()
        if self.take("["):
            return self.items(self.value, "]")
        if self.take("{"):
            return dict(self.items(self.pair, "}"))
        found = self.match(SCALAR)
        if found.group() in WORDS:
            return WORDS[found.group()]
        if found.group(1):
            return float(found.group())
        return int(found.group())

    def items(self, read, end):
        # type: (Any, str) -> list[Any]
        found = []  # type: list[Any]
        while not self.take(end):
            if found and not self.take(","):
                raise self.error()
            found.append(read())
        return found

    def pair(self):
        # type: () -> tuple[str, Any]
        key = self.value()
        if not is_text(key) or not self.take(":"):
            raise self.error()
        return key, self.value()

    def string(self):
        # type: () -> str
        parts = []
        while self.source[self.at : self.at + 1] != '"':
            plain, letter, digits = self.match(PIECE).groups()
            if digits:
                units = [int(unit, 16) for unit in digits.split("\\u")]
                plain = binascii.unhexlify(raw("%04x" * len(units) % tuple(units))).decode("utf-16-be", "replace")
            parts.append(plain or ESCAPES[letter])
        self.at += 1
        return text("".join(parts))
