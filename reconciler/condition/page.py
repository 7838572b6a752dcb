"""Lays the condition report out as one HTML page that needs no other file, and that prints.

Its parts follow the Guggenheim's identity and iteration reports, and the condition report of Matters in Media Art.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from xml.etree.ElementTree import Element

from reconciler import markup
from reconciler.condition import formats, sentences
from reconciler.drive import remarks
from reconciler.drive.facts import Played
from reconciler.drive.treatment import Deed, TreatmentRecord
from reconciler.fixity import Member
from reconciler.manifest.models import Manifest
from reconciler.manifest.spec import Treatment
from reconciler.markup import bullets, table, tag

MARK = b"condition report</title>"
MAX_LISTED = 300
PICTURES = {
    "screen.png": "The work, as the gate saw it",
    "signed-off-screen.png": "The work, when it was signed off before",
    "clip.webm": "Some seconds of the gate's run",
    "signed-off-clip.webm": "Some seconds of the run that was signed off before",
    "at-start.png": "The work at its start",
    "cold-boot/screen.png": "The work, after a cold boot of the flat disk",
    "reference.png": "The reference frame",
    "before-launch.png": "The screen before the launch",
}
STYLE = """
table { border-collapse: collapse; margin: .5rem 0 } td, th { border-bottom: 1px solid #8884 }
td:not(:last-child) { white-space: normal; overflow-wrap: normal; max-width: 22rem } pre, .files { font-size: .8rem }
.files td:first-child { overflow-wrap: anywhere; min-width: 10rem }
pre { border-left: 3px solid #8886; padding: 0 .8rem }
@page { size: A4; margin: 18mm; @bottom-right { content: counter(page) " of " counter(pages); font: 8pt sans-serif } }
@media print {
  :root { color-scheme: light; font-size: 10pt } body { margin: 0; padding: 0 } img { width: 8cm }
  h2, h3 { break-after: avoid } figure, tr, li { break-inside: avoid } figure:has(video) { display: none }
}
"""

Section = Iterable[Element]


@dataclass(frozen=True)
class Component:
    """One file of the work as it was received."""

    name: str
    file: Path
    sha256: str

    @classmethod
    def all_of(cls, name: str, is_folder: bool, members: Iterable[Member], copy: Path) -> Iterator["Component"]:
        """`copy` is the folder that has the members."""
        files = (each for each in members if each.kind in ("file", "program"))
        return (cls(f"{name}/{e.path}" if is_folder else e.path, copy / e.path, e.content) for e in files)


@dataclass(frozen=True)
class Condition:
    """All that a report says."""

    manifest: Manifest
    examiner: str
    date: datetime
    findings: Sequence[str]
    """How it stands, in sentences."""
    evidence: Path | None
    components: Sequence[Component]
    environment: Mapping[str, str]
    treatments: Sequence[Treatment]
    caveats: Sequence[str]
    record: TreatmentRecord
    played: Played | None = None
    against_sign_off: Sequence[str] = ()
    more: Mapping[str, Section] = field(default_factory=dict)
    """Further sections, by their headings."""
    most_listed: int = MAX_LISTED
    """Of the components."""


def html(condition: Condition) -> str:
    about = condition.manifest.about
    title = about.title or condition.manifest.name
    sections: dict[str, Section] = {
        "Identity": _identity(condition),
        "Condition": _condition(condition),
        "Components": _components(condition.components, condition.most_listed),
        "Environment": [table((), condition.environment.items())],
        "What was tried, and why": _tried(condition),
        "Changes to the work's files": _changes(condition.record),
        "How it may differ from the original": [bullets(condition.caveats)],
        "Notes and sign-offs": _remarks(condition.record),
        **condition.more,
    }
    body = [tag("h1", title), tag("p", ", ".join(filter(None, [about.artist, about.year, "condition report"])))]
    body.append(
        tag("p", f"Examined by {condition.examiner}, on {condition.date.astimezone():%Y-%m-%d}.", class_="quiet")
    )
    body += [tag("section", tag("h2", heading), *content) for heading, content in sections.items()]
    return markup.html(f"{title}: condition report", body, STYLE)


def _identity(condition: Condition) -> Section:
    about = condition.manifest.about
    facts = {
        "Accession number": about.accession,
        "Artist": about.artist,
        "Title": about.title,
        "Date": about.year,
        "Medium": about.medium,
        "Credit": about.credit,
        "Rights": about.rights,
        "Documents": ", ".join(each.name for each in about.documents or ()),
        "Name in reconcile": condition.manifest.name,
    }
    yield table((), ((name, value) for name, value in facts.items() if value))
    if about.significant:
        yield from (tag("h3", "Significant properties"), bullets(about.significant))
    if about.notes:
        yield tag("pre", about.notes)


def _condition(condition: Condition) -> Section:
    yield from (tag("p", each) for each in condition.findings)
    if played := condition.played:
        yield from (tag("p", f"{played}."), bullets(f"The player reported: {each}" for each in played.errors))
    if condition.against_sign_off:
        yield from (tag("p", "Against the run that was signed off before it:"), bullets(condition.against_sign_off))
    for name, caption in PICTURES.items():
        if condition.evidence and (path := condition.evidence / name).exists():
            yield (markup.clip if path.suffix == ".webm" else markup.figure)(path.read_bytes(), caption)
    if gate := condition.manifest.gate:
        yield from (tag("h3", "What a healthy run looks like"), bullets(sentences.of_gate(gate)))
    if items := remarks.still_to_do(condition.record.remarks):
        yield from (tag("h3", "Still to do"), bullets(items))


def _components(components: Sequence[Component], most: int) -> Section:
    listed = [each for each in components[:most] if each.file.is_file()]
    known = formats.identify(each.file for each in listed)
    rows = [(e.name, f"{e.file.stat().st_size:,}", known.get(e.file, "not known to PRONOM"), e.sha256) for e in listed]
    yield tag("div", table(("File", "Bytes", "Format", "SHA-256"), rows), class_="files") if rows else tag("p", "None.")
    if len(components) > most:
        yield tag("p", f"There are {len(components) - most:,} more. A bundle's PREMIS record lists them all.")


def _tried(condition: Condition) -> Section:
    used = dict.fromkeys(f"{t.id}: {t.technique.problem}" for t in condition.treatments if t.technique)
    yield bullets(used) if used else tag("p", "No technique is used.")
    yield from _deeds(condition.record.tried)


def _changes(record: TreatmentRecord) -> Section:
    changes = record.changes
    if not (changes.files or changes.limit):
        yield tag("p", "No file of the work differs from its original.")
    for file in changes.files[:MAX_LISTED]:
        yield from (tag("p", f"{file.path} was {file.how}."), *([tag("pre", file.diff)] if file.diff else []))
    if rest := changes.files[MAX_LISTED:]:
        yield bullets(f"{file.path} was {file.how}." for file in rest)
    if changes.limit:
        yield tag("p", changes.limit)
    if record.by_hand:
        yield from (tag("h3", "Done by hand"), *_deeds(record.by_hand))


def _remarks(record: TreatmentRecord) -> Section:
    rows = [(_when(each.time), remarks.author(each), remarks.in_words(each)) for each in record.remarks]
    yield table(("When", "Who", "What"), rows) if rows else tag("p", "None.")


def _deeds(deeds: Sequence[Deed]) -> Section:
    rows = [(_when(each.time), each.by, f"{each.what}: {each.why[:600]}" if each.why else each.what) for each in deeds]
    return [table(("When", "Who", "What"), rows)] if rows else []


def _when(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M}".replace("-", "\u2011")  # hyphens at which no line breaks
