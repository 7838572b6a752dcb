"""Reads and edits manifests. An edit is written only if the result loads, and it goes in the history."""

import difflib
import hashlib
import re
import threading
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from pydantic import JsonValue

from reconciler.document import edits, reader
from reconciler.document.fields import Value
from reconciler.document.reader import MAX_BYTES, Document, read
from reconciler.errors import InvalidInput, NotConverged
from reconciler.workbench import learning, manifest_edits, savepoints
from reconciler.workbench.remote import safeguards
from reconciler.workbench.remote.caller import Caller

_writing = threading.Lock()


class Text(Value):
    path: Path
    text: str
    revision: str
    diff: str | None = None
    """What the edit changed."""


class Flaw(Value):
    line: int
    column: int
    text: str


class GateAsWritten(Value):
    yaml: str | None
    reference: Path | None
    ignore: tuple[tuple[int, int, int, int], ...]
    matches: JsonValue
    """`gate.screen.matches`, to be changed and given back to `manifest_edit`."""


def show(caller: Caller, name: str) -> Text:
    """Read an artwork's manifest, as it is written."""
    return _text_of(_current(caller, name))


def gate(caller: Caller, name: str) -> GateAsWritten:
    """An artwork's gate, with the path of its reference frame for `workspace_read`."""
    [want] = caller.session.load([caller.listing(name).own_path])
    written, match = reader.value_at(want.spec.document.data, "gate"), want.gate and want.gate.screen.matches
    return GateAsWritten(
        yaml=edits.excerpt("gate", written) if written else None,
        reference=match.frame if match and not want.bundle else None,
        ignore=match.ignore if match else (),
        matches=reader.value_at(written, "screen", "matches"),
    )


def edit(
    caller: Caller,
    name: str,
    set: Mapping[str, JsonValue] = {},
    append: Mapping[str, JsonValue] = {},
    remove: Sequence[str] = (),
) -> Text:
    """Change some fields of a manifest, and keep its comments. It is written only if it is then valid; `apply` next.

    For example: set {"machine.memory": "1GiB"}, append {"techniques": {"use": "ID", "with": {...}}},
    remove ["techniques[0]"]. `schema` has the fields.
    """
    if not (set or append or remove):
        raise InvalidInput("there is nothing to change; give set, append or remove")
    with _writing:
        earlier = _current(caller, name)
        text = edits.rewrite(earlier.path, earlier.text, set, append, remove)
        used = reader.value_at(reader.parse(earlier.path, text).data, "techniques") if "techniques" in append else None
        uses = [each if isinstance(each, dict) else {"use": each} for each in used] if isinstance(used, list) else []
        if uses and uses[-1] in uses[:-1]:
            raise InvalidInput(f"{earlier.path}: already has {uses[-1].get('use')}, with the same values")
        return _replace(caller, name, earlier, text)


def check(caller: Caller, name: str, text: str) -> list[Flaw]:
    """What is wrong with a text for an artwork's manifest, each with its line. Nothing is written."""
    earlier = _current(caller, name)
    try:
        if len(text.encode()) > MAX_BYTES:
            raise InvalidInput(f"it is over {MAX_BYTES // 1024} KiB; keep bulky data in other files")
        safeguards.vet(caller, name, earlier, reader.parse(earlier.path, text))
    except InvalidInput as error:
        places = (
            re.match(rf"(?:{re.escape(str(earlier.path))}(?::(\d+))?(?::(\d+))?: )?(.*)", each, re.DOTALL)
            for each in error.problems
        )
        return [Flaw(line=int(each[1] or 1), column=int(each[2] or 1), text=each[3]) for each in places if each]
    return []


def write(caller: Caller, name: str, text: str, revision: str) -> Text:
    """Replace a manifest's whole text, if the new one is valid and nobody has changed the old one meanwhile."""
    with _writing:
        earlier = _current(caller, name)
        if _text_of(earlier).revision != revision:
            raise NotConverged(f"{earlier.path}: has changed since you read it; read it again, and redo your edit")
        return _replace(caller, name, earlier, text.replace("\r\n", "\n").replace("\r", "\n"))


def restore(caller: Caller, name: str, commit: str) -> savepoints.Restored:
    """Write a save-point's manifest and plugins back over today's, which are saved first. `apply` next."""

    def vet(changed: Mapping[Path, bytes]) -> None:
        earlier = _current(caller, name)
        for path, data in changed.items():
            if path == earlier.path.resolve():
                safeguards.vet(caller, name, earlier, reader.of_bytes(earlier.path, data))
            else:
                caller.require("plugins", f"{path} is part of a plugin, which runs on the host")
                caller.confined(path)

    with _writing:
        return savepoints.restore(caller.session, name, commit, vet=vet if caller.is_agent else lambda _: None)


def learn(caller: Caller, name: str, seconds: float = learning.SECONDS, write: bool = False) -> learning.DraftGate:
    """Watch a run that is right, and draft its gate from that. With `write`, put it in the manifest; `apply` next."""
    found = learning.learn(caller.session, name, seconds)
    with _writing:
        return learning.write(caller.session, name, partial(safeguards.vet, caller, name)) if write else found


def _current(caller: Caller, name: str) -> Document:
    """A person can mend what is not even YAML. What that asked for is unknown, so an agent cannot."""
    path = caller.listing(name).own_path
    try:
        return read(path)
    except InvalidInput:
        if caller.is_agent or not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise
        try:
            return Document(path, text=path.read_text(encoding="utf-8"))
        except UnicodeDecodeError:
            raise InvalidInput(f"{path}: is not UTF-8 text; save it as that in an editor") from None


def _replace(caller: Caller, name: str, earlier: Document, text: str) -> Text:
    vet = partial(safeguards.vet, caller, name)
    later = manifest_edits.replace(caller.session.context(name), earlier, text, vet)
    lines = difflib.unified_diff(earlier.text.splitlines(), text.splitlines(), "before", "after", lineterm="")
    return _text_of(later).model_copy(update={"diff": "\n".join(lines)})


def _text_of(document: Document) -> Text:
    return Text(
        path=document.path, text=document.text, revision=hashlib.sha256(document.text.encode()).hexdigest()[:16]
    )
