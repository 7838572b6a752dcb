"""An apply's report as one HTML file."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from xml.etree.ElementTree import Element

from reconciler import markup
from reconciler.cli import render
from reconciler.drive.traffic import Contact
from reconciler.markup import tag
from reconciler.workbench.reports import ArtworkReport, Report

MARK = b"<title>reconcile: "
WHEN = "%Y-%m-%d %H:%M %Z"
PICTURES = {"screen.png": "The screen, {}", "reference.png": "The reference", "difference.png": "The difference"}
STYLE = """
section { border-left: 6px solid #c0392b; margin: 2.5rem 0; padding-left: 1.2rem } h2 { margin: 0 }
section.converged { border-color: #2e8b57 } section.suspended, section.blocked { border-color: #c98a12 }
"""


def page(report: Report, calls: Mapping[str, Sequence[Contact]]) -> str:
    """`calls` has each artwork's latest requests."""
    in_order = sorted(report.artworks, key=lambda artwork: artwork.state == "converged")
    counts = ", ".join(f"{count} {state}" for state, count in Counter(each.state for each in in_order).items())
    when = tag("p", f"reconcile apply, {datetime.now().astimezone():{WHEN}}", class_="quiet")
    sections = (tag("section", *_section(a, calls.get(a.name, ())), id=a.name, class_=a.state) for a in in_order)
    title = counts or "no artworks"
    return markup.html(f"reconcile: {title}", [tag("h1", title), when, *sections], STYLE)


def _section(artwork: ArtworkReport, calls: Sequence[Contact]) -> Iterator[Element]:
    yield tag("h2", render.headline(artwork))
    yield markup.bullets(render.findings(artwork))
    if artwork.evidence:
        yield from _pictures(artwork.evidence)
    if calls:
        rows = [(call.outcome, call.by or "", str(call.status or ""), f"{call.call} {call.note}") for call in calls]
        yield _details("Requests", ("Outcome", "By", "Status", "Call"), rows)
    if artwork.actions:
        yield _details("Actions", ("Action", "Why"), [(action.kind, action.reason) for action in artwork.actions])


def _pictures(evidence: Path) -> Iterator[Element]:
    """An apply with nothing to do does not look again, so the screen may be far older than the page."""
    for name, caption in PICTURES.items():
        if (picture := evidence / name).exists():
            taken = datetime.fromtimestamp(picture.stat().st_mtime).astimezone()
            yield markup.figure(picture.read_bytes(), caption.format(f"{taken:{WHEN}}"))


def _details(title: str, heading: Sequence[str], rows: Sequence[Sequence[str]]) -> Element:
    return tag("details", tag("summary", f"{title} ({len(rows)})"), markup.table(heading, rows))
