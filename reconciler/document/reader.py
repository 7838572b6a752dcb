"""Reads a YAML file into plain data, and remembers the line and column of each value.

Every scalar stays the text that was typed, and the model's field decides what it means. That is how
`1.10`, `off` and `18:00` keep their meaning.
"""

import codecs
import io
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.emitter import RoundTripEmitter
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from reconciler import probes
from reconciler.errors import InvalidInput

MAX_BYTES = 256 * 1024
MAX_DEPTH = 32
MAX_VALUES = 50_000

DRIVE_PATH = re.compile(r"\b[A-Za-z]:\\[^\\]")
FALSE_ITEM = re.compile(r"-\S|[\u2013\u2014\u2022]")
"""A dash with no space after it, or a word processor's bullet. YAML reads a list of such items as one text."""

Location = tuple[str | int, ...]
Position = tuple[int, int]


@dataclass(frozen=True)
class Document:
    path: Path
    data: Any = None
    positions: dict[Location, Position] = field(default_factory=dict)
    problems: tuple[str, ...] = ()
    """What was wrong, yet left the rest readable."""
    text: str = ""
    raw: bytes = b""
    """The file, byte for byte."""

    def position(self, location: Location) -> Position:
        """Line and column of `location`, or of the nearest thing around it that was written down."""
        while location and location not in self.positions:
            location = location[:-1]
        return self.positions.get(location, (1, 1))

    def place(self, location: Location) -> str:
        line, column = self.position(location)
        return f"{self.path}:{line}:{column}"

    def place_of(self, path: Path | None) -> str:
        """Where a file is named, or else the nearest folder around it."""
        naming = [
            (len(named), location)
            for location, text in texts_in(self.data, ())
            if path and path.is_relative_to(named := os.path.realpath(self.path.parent / text))
        ]
        return self.place(max(naming, key=lambda each: each[0], default=(0, ()))[1])


def read(path: Path) -> Document:
    return of_bytes(path, _read_bytes(path))


def of_bytes(path: Path, raw: bytes) -> Document:
    return replace(parse(path, _decode(path, raw)), raw=raw)


def parse(path: Path, text: str) -> Document:
    """As if the file at `path` held `text`."""
    try:
        return _Builder(path, text).document()
    except MarkedYAMLError as error:
        raise InvalidInput(_syntax_problem(path, text, error)) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InvalidInput(f"{path}:{line}:1: holds a control character; is this a text file?") from None
    except (AssertionError, ValueError, OverflowError) as error:  # a bad %YAML directive or \U escape
        raise InvalidInput(f"{path}:1:1: is not valid YAML 1.2: {error}") from None


def _read_bytes(path: Path) -> bytes:
    try:
        if probes.kind(path) in ("folder", "other"):
            raise InvalidInput(f"{path}: is not a regular file; name a YAML file")
        with probes.to_read(path).open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}; check the path") from None
    if len(raw) > MAX_BYTES:
        raise InvalidInput(
            f"{path}:1:1: is larger than the limit of {MAX_BYTES // 1024} KiB; keep bulky data in other files"
        )
    return raw


def _decode(path: Path, raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif b"\0" in raw[:2]:
        encoding = "utf-16-be" if raw[0] == 0 else "utf-16-le"
    else:
        encoding = "utf-8"
    try:
        text = raw.decode(encoding)
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"{path}:{line}:1: is not {encoding.upper()} text; save the file as UTF-8") from None
    return text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def _syntax_problem(path: Path, text: str, error: MarkedYAMLError) -> str:
    mark = error.problem_mark or error.context_mark
    lines = text.split("\n")
    line, above = lines[min(mark.line, len(lines) - 1)], lines[max(0, mark.line - 1)]
    if "\t" in line:
        advice = "use spaces, not tabs"
    elif "\xa0" in line or "\xa0" in above:
        advice = "replace the no-break spaces in this line, or the one above, with plain ones"
    elif line.startswith("```"):
        advice = "remove the lines of backticks, which came with a copy from a page or a chat"
    elif "escape" in str(error.problem):
        advice = "put text with backslashes in 'single quotes'"
    elif any(re.match(r"[\s-]*\w+:[^\s/\\]", each) for each in (line, above)):
        advice = "put a space after the colon of each key"
    elif error.context_mark and re.search("quoted scalar|flow (sequence|mapping)", str(error.context)):
        advice = f"close the quote or bracket that opens on line {error.context_mark.line + 1}, or quote the text in it"
    else:
        advice = "check the indentation, and quote text that has a colon or brackets in it"
    return f"{path}:{mark.line + 1}:{mark.column + 1}: is not valid YAML: {error.problem}; {advice}"


class _Builder:
    """Works from the parser's events, so that limits are met before anything large is built."""

    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._text = text
        self._stream: Iterator[events.Event] = YAML(typ="safe", pure=True).parse(text)
        self._positions: dict[Location, Position] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._problems: list[str] = []
        self._values = 0

    def document(self) -> Document:
        data = None
        for event in self._stream:
            if isinstance(event, events.NodeEvent):
                value = self._value(event, ())
                if data is not None and value is not None:
                    raise self._refuse(event, "starts a second document; give each a file of its own")
                data = data or value
        return Document(self._path, data, self._positions, tuple(self._problems), self._text)

    def _value(self, event: Any, location: Location) -> Any:
        if len(location) > MAX_DEPTH:
            raise self._refuse(event, f"is nested deeper than the limit of {MAX_DEPTH} levels; flatten it")
        self._positions.setdefault(location, _position(event))
        if isinstance(event, events.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._refuse(event, f"*{event.anchor} has no anchor above it; quote it if it is text")
            value, size = self._anchors[event.anchor]
            self._count(event, size)
            if len(location) + _depth(value) > MAX_DEPTH:
                raise self._refuse(event, f"nests deeper than the limit of {MAX_DEPTH} levels; flatten it")
            return value
        if event.tag and not str(event.tag).startswith("tag:yaml.org,2002:"):
            raise self._refuse(event, f"{event.tag} would be a YAML tag; quote it if it is text")
        before = self._values
        if isinstance(event, events.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._value(item, (*location, index)) for index, item in enumerate(self._children())]
        else:
            value = self._mapping(location)
        self._count(event, 1 + len(value) // 100 if isinstance(value, str) else 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - before)
        return value

    def _scalar(self, event: Any) -> str | None:
        if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in event.value):
            raise self._refuse(event, "has an escape that is no character; remove it")
        if event.style == '"' and DRIVE_PATH.search(self._text, event.start_mark.index, event.end_mark.index):
            raise self._refuse(event, "has a path whose backslashes would be read as escapes; use 'single quotes'")
        return None if not event.style and event.value in ("", "~", "null") else str(event.value)

    def _mapping(self, location: Location) -> dict[str, Any]:
        own: dict[str, Any] = {}
        for event in self._children():
            if not isinstance(event, events.ScalarEvent):
                raise self._refuse(event, "a key must be plain text; quote a value that starts with {{")
            name = self._scalar(event) or event.value
            if name in own:
                first = self._positions[(*location, name)][0]
                self._problems.append(self._at(event, f'"{name}" is already set on line {first}; keep one'))
            self._positions.setdefault((*location, name), _position(event))
            if _is_a_false_list(event, value := next(self._stream)):
                self._problems.append(
                    self._at(value, "start each item with a plain dash and a space, or quote this text")
                )
            own[name] = self._value(value, (*location, name))
            if name == "<<":
                bases = own[name] if isinstance(own[name], list) else [own[name]]
                if not all(isinstance(base, dict) for base in bases):
                    raise self._refuse(event, "<< can merge only mappings; name the anchor of one")
                own[name] = {key: value for base in reversed(bases) for key, value in base.items()}
        merged: dict[str, Any] = own.pop("<<", {})
        return merged | own

    def _children(self) -> Iterator[events.Event]:
        while not isinstance(event := next(self._stream), events.CollectionEndEvent):
            yield event

    def _count(self, event: events.Event, values: int) -> None:
        self._values += values
        if self._values > MAX_VALUES:
            raise self._refuse(event, f"expands past the limit of {MAX_VALUES:,} values; use fewer aliases")

    def _at(self, event: events.Event, message: str) -> str:
        line, column = _position(event)
        return f"{self._path}:{line}:{column}: {message}"

    def _refuse(self, event: events.Event, message: str) -> InvalidInput:
        return InvalidInput(*self._problems, self._at(event, message))


def _position(event: Any) -> Position:
    return event.start_mark.line + 1, event.start_mark.column + 1


def _is_a_false_list(key: Any, value: Any) -> bool:
    is_plain = isinstance(value, events.ScalarEvent) and not value.style
    return is_plain and value.start_mark.line > key.start_mark.line and bool(FALSE_ITEM.match(value.value))


def texts_in(value: Any, at: Location) -> Iterator[tuple[Location, str]]:
    if isinstance(value, str):
        yield at, value
    elif isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(each, (*at, key))


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def value_at(data: Any, *keys: str) -> Any:
    """From data that has not been checked, and so may have any shape."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def yaml_files(folder: Path) -> list[Path]:
    """The YAML files in a folder, without hidden ones such as editors' locks and `._` files from a Mac."""
    found = (path for path in probes.matching(folder) if path.suffix.lower() in (".yaml", ".yml"))
    return sorted(path for path in found if not path.name.startswith(".") and not probes.is_folder(path))


class _Emitter(RoundTripEmitter):
    def choose_scalar_style(self) -> Any:
        """In single quotes, some of Unicode's line breaks would be read back as spaces."""
        return super().choose_scalar_style() if self.event.value.isprintable() else '"'

    def write_double_quoted(self, text: str, split: bool = True) -> None:
        """On one line, since ruamel's folding can add a space; and with nothing that `DRIVE_PATH` would refuse."""
        escaped = (each if each.isprintable() and each != "\\" else ascii(each)[1:-1] for each in text)
        quoted = '"' + "".join(escaped).replace('"', '\\"') + '"'
        self.write_indicator(re.sub(r":(?=\\[^\\])", r"\\x3a", quoted), True)


def as_yaml(data: Any, width: int = 80) -> str:
    text, yaml = io.StringIO(), YAML()
    yaml.Emitter, yaml.width = _Emitter, width
    yaml.dump(data, text)
    return text.getvalue()
