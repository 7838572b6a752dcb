"""`learn`: drafts a gate from a run that is right, and puts it in the manifest on request."""

import hashlib
from operator import attrgetter
from pathlib import Path
from typing import Any

from reconciler import files
from reconciler.document import edits, reader
from reconciler.document.fields import Value
from reconciler.document.reader import Document, value_at
from reconciler.drive.folder import Learned
from reconciler.engine.context import Context
from reconciler.engine.loop import run_once
from reconciler.engine.observe import observe
from reconciler.engine.plan import requests
from reconciler.engine.state import Desired
from reconciler.engine.survey import desire
from reconciler.errors import InvalidInput
from reconciler.manifest.expectations import Gate
from reconciler.manifest.selection import EVERYTHING
from reconciler.workbench import manifest_edits
from reconciler.workbench.session import Session

SECONDS, SHORTEST, LONGEST = 30, 3, 3600
REPLACED = (
    *("process", "playing", "exit_code", "sound", "network.reached", "output.shows"),
    *(f"screen.{name}" for name in ("painting", "moving", "shows", "matches", "size")),
)
"""The signs of the work, which the draft has the last word on. All else in a gate is a person's, and stays."""


class DraftGate(Value):
    name: str
    gate: dict[str, Any]
    yaml: str
    notes: tuple[str, ...]
    reference: Path | None
    written_to: Path | None = None


def learn(session: Session, name: str, seconds: float = SECONDS) -> DraftGate:
    if not SHORTEST <= seconds <= LONGEST:
        raise InvalidInput(f"a work cannot be watched for {seconds:g} s; give a time from {SHORTEST}s to 1h")
    context = session.known(name)
    with context.drive.locked():
        have = observe(context, want := session.desired_for(context))
        run_once(context, have, requests.learn(want, have, seconds), want)
    reference = context.drive.learned.with_name("reference.png")
    return _with_the_draft(context, want, reference if reference.exists() else None, str(reference))[0]


def write(session: Session, name: str, vet: manifest_edits.Vet | None = None) -> DraftGate:
    """The reference frame goes beside the manifest, under a name that no other picture has."""
    want = session.desired_for(context := session.known(name))
    earlier, source = want.spec.document, context.drive.learned.with_name("reference.png")
    picture = source.read_bytes() if source.exists() else None
    target = earlier.path.with_name(f"{name}-reference-{hashlib.sha256(picture or b'').hexdigest()[:8]}.png")
    found, text = _with_the_draft(context, want, target if picture else None, target.name)
    _must_keep_its_other_parts(earlier, text)
    if is_new := picture is not None and not target.exists():
        files.replace(target, picture or b"")
    try:
        manifest_edits.replace(context, earlier, text, vet or (lambda _, later: _must_load(session, context, later)))
    except BaseException:
        if is_new:
            target.unlink()
        raise
    return found.model_copy(update={"written_to": earlier.path})


def _forbids(want: Desired, field: str) -> bool:
    value = attrgetter(field)(want.gate)
    return value is False or value == "silent"


def _must_keep_its_other_parts(earlier: Document, text: str) -> None:
    later = reader.parse(earlier.path, text)
    for part in ("at_start", "responds"):
        if value_at(earlier.data, "gate", part) not in (None, [], value_at(later.data, "gate", part)):
            raise InvalidInput(
                f"{earlier.place(('gate', part))}: shares fields with the rest of the gate through an anchor, and "
                "would change with it; write them out in full, and learn again"
            )


def _must_load(session: Session, context: Context, document: Document) -> None:
    desire(context, session.loader(EVERYTHING).join(document))


def _with_the_draft(context: Context, want: Desired, reference: Path | None, named: str) -> tuple[DraftGate, str]:
    """The whole gate as it would then be, and the manifest's text."""
    learned, document = Learned.stored_in(context.drive.learned), want.spec.document
    fields = dict(learned.fields)

    def written(field: str) -> Any:
        return value_at(document.data, "gate", *field.split("."))

    if reference:
        fields["screen.matches"] = fields["screen.matches"] | {"frame": named}
    if want.gate and written("holds") and want.gate.holds >= fields.get("holds", 0):
        fields.pop("holds", None)
    for field in fields.keys() & {"holds", "within"}:
        fields[field] = f"{fields[field]}s"
    for field in fields.keys() & {"screen.allows", "screen.never_shows", "output.never_shows"}:
        own = written(field) or []
        fields[field] = list(dict.fromkeys([*([own] if isinstance(own, str) else own), *fields[field]]))
    old = (field for field in REPLACED if field not in fields and written(field) is not None)
    stale = [f"gate.{field}" for field in old if not _forbids(want, field)]
    text = edits.rewrite(document.path, document.text, {f"gate.{at}": value for at, value in fields.items()}, {}, stale)
    gate = value_at(reader.parse(document.path, text).data, "gate")
    typed, yaml = Gate.model_validate(gate).model_dump(mode="json", exclude_unset=True), edits.excerpt("gate", gate)
    return DraftGate(name=context.name, gate=typed, yaml=yaml, notes=learned.notes, reference=reference), text
