"""Changing some fields of a YAML text, and leaving its comments, order, quoting and layout as they are."""

import difflib
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver

from reconciler.document.reader import parse
from reconciler.errors import InvalidInput

LAYOUTS = ((2, 4, 2), (2, 2, 0), (4, 6, 4), (4, 8, 4), (4, 4, 2), (4, 2, 0))
"""The usual indents of a mapping, of a list's items and of their dashes."""

COMMENT = re.compile(r"""( *+)(?:(?:[^#"']|"[^"]*"|'[^']*')*\s)?(#.*)""")
"""A line's indent and its comment, which may follow a value."""


class _AllText(VersionedResolver):
    """As in `reader.py`, a scalar is the text that was typed, and so is written back as it was."""

    @property
    def versioned_resolver(self) -> Any:
        usual = super().versioned_resolver.items()
        return {start: [each for each in kinds if each[0].endswith((":null", ":merge"))] for start, kinds in usual}


def rewrite(path: Path, text: str, set: Mapping[str, Any], append: Mapping[str, Any], remove: Sequence[str]) -> str:
    """Fields are named as in messages: `gate.screen.shows`, `techniques[0].with.host`."""
    try:
        yaml = max((_yaml(text, *each) for each in LAYOUTS), key=lambda each: _likeness(each, text))
        root = yaml.load(text)
        for field, value in set.items():
            holder, key = _locate(root, field, create=True)
            holder[key] = _as_text(value)
        for field, value in append.items():
            holder, key = _locate(root, field, create=True)
            present = holder[key] if isinstance(key, int) else holder.get(key)
            if not isinstance(present, list):
                holder[key] = [] if present is None else [present]
            holder[key].append(_as_text(value))
        # All are found first, and lists are shortened from the end, so that each number means what it did.
        found = (_locate(root, field, create=False) for field in remove)
        places = {(id(holder), key): (holder, key) for holder, key in found}.values()
        for holder, key in sorted(places, key=lambda place: -place[1] if isinstance(place[1], int) else 0):
            del holder[key]
        written = _dumped(yaml, root)
    except (YAMLError, LookupError, RecursionError) as error:
        raise InvalidInput(f"{path}: cannot be edited by field ({error}); write its whole text instead") from None
    mended = "".join(_with_comments(text.splitlines(keepends=True), written.splitlines(keepends=True)))
    with suppress(InvalidInput):  # what looked like a comment may have been a line of a script
        if parse(path, mended).data == parse(path, written).data:
            return mended
    return written


def excerpt(field: str, value: Any) -> str:
    """One field, as a YAML text of its own."""
    return _dumped(_yaml("", *LAYOUTS[0]), {field: _as_text(value)})


def _yaml(text: str, mapping: int, sequence: int, offset: int) -> YAML:
    yaml = YAML()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = _AllText, True, 4096
    yaml.explicit_start = bool(re.search(r"^---", text, re.MULTILINE))
    yaml.indent(mapping=mapping, sequence=sequence, offset=offset)
    return yaml


def _likeness(yaml: YAML, text: str) -> int:
    return len({*_dumped(yaml, yaml.load(text)).splitlines()} & {*text.splitlines()})


def _dumped(yaml: YAML, root: Any) -> str:
    text = io.StringIO()
    yaml.dump(root, text)
    return text.getvalue()


def _locate(root: Any, field: str, *, create: bool) -> tuple[Any, str | int]:
    """The mapping or list that holds a field, and its key there."""
    holder, words = root, re.findall(r"[^.\[\]]+", field)
    for depth, word in enumerate(words, 1):
        key = int(word) if isinstance(holder, list) and re.fullmatch(r"[0-9]{1,6}", word) else word
        is_item = isinstance(key, int) and key < len(holder)
        if not (is_item or (isinstance(holder, dict) and (create or key in holder))):
            break
        if depth == len(words):
            return holder, key
        if not is_item and holder.get(key) is None:
            holder[key] = {}
        holder = holder[key]
    raise InvalidInput(f'the manifest has no place "{field}"; name one such as gate.screen.shows or techniques[0]')


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_text(each) for key, each in value.items()}
    if isinstance(value, list):
        items = CommentedSeq(map(_as_text, value))
        if value and not any(isinstance(each, dict | list) for each in value):
            items.fa.set_flow_style()
        return items
    return value if value is None or isinstance(value, str) else json.dumps(value)


def _with_comments(old: list[str], new: list[str]) -> Iterator[str]:
    """ruamel.yaml ties a comment to the value above it, and drops it with that. Here it is put back."""
    for _, start, end, new_start, new_end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        found = (each for each in map(COMMENT.match, old[start:end]) if each)
        lost = [
            f"{each[1]}{each[2]}\n" for each in found if not any(line.rstrip("\n").endswith(each[2]) for line in new)
        ]
        is_above = bool(lost) and lost[0] == old[start]
        yield from (*lost, *new[new_start:new_end]) if is_above else (*new[new_start:new_end], *lost)
