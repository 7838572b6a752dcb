"""An apply's report as one HTML file that needs nothing else. It is built as a tree, so text stays text."""

import base64
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from xml.etree.ElementTree import Element, tostring

from reconciler.cli import render
from reconciler.cli.terminal import harmless
from reconciler.drive.traffic import Contact
from reconciler.workbench.reports import ArtworkReport, Report

PICTURES = {"screen.png": "The screen", "reference.png": "The reference", "difference.png": "The difference"}
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = """
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 66rem; margin: 2rem auto; padding: 0 1rem }
section { border-left: 6px solid #c0392b; margin: 2.5rem 0; padding-left: 1.2rem; overflow-wrap: anywhere }
section.converged { border-color: #2e8b57 } section.suspended, section.blocked { border-color: #c98a12 }
h2 { margin: 0 } li { white-space: pre-wrap } summary { cursor: pointer }
figure { display: inline-block; margin: .5rem 1rem .5rem 0 } img { width: 30rem; max-width: 100% }
figcaption, .quiet { opacity: .7 } th, td { text-align: left; padding: .1rem 1.2rem .1rem 0; vertical-align: top }
th, td:not(:last-child) { white-space: nowrap }
"""


def page(report: Report, calls: Mapping[str, Sequence[Contact]]) -> str:
    """`calls` has each artwork's latest requests."""
    in_order = sorted(report.artworks, key=lambda artwork: artwork.state == "converged")
    counts = ", ".join(f"{count} {state}" for state, count in Counter(each.state for each in in_order).items())
    head = _tag(
        "head",
        _tag("meta", charset="utf-8"),
        _tag("meta", name="viewport", content="width=device-width"),
        _tag("meta", content=POLICY, **{"http-equiv": "Content-Security-Policy"}),
        _tag("title", f"reconcile: {counts or 'no artworks'}"),
        _tag("style", STYLE),
    )
    when = _tag("p", f"reconcile apply, {datetime.now().astimezone():%Y-%m-%d %H:%M %Z}", **{"class": "quiet"})
    sections = (_tag("section", *_section(a, calls.get(a.name, ())), id=a.name, **{"class": a.state}) for a in in_order)
    body = _tag("body", _tag("h1", counts or "No artworks"), when, *sections)
    return "<!doctype html>\n" + tostring(_tag("html", head, body, lang="en"), encoding="unicode", method="html")


def _section(artwork: ArtworkReport, calls: Sequence[Contact]) -> Iterator[Element]:
    yield _tag("h2", render.headline(artwork))
    yield _tag("ul", *(_tag("li", line) for line in render.findings(artwork)))
    for name, caption in PICTURES.items():
        if artwork.evidence and (artwork.evidence / name).exists():
            data = base64.b64encode((artwork.evidence / name).read_bytes()).decode()
            picture = _tag("img", src=f"data:image/png;base64,{data}", alt=f"{caption} of {artwork.name}")
            yield _tag("figure", picture, _tag("figcaption", caption))
    if calls:
        rows = [(call.outcome, call.by or "", str(call.status or ""), f"{call.call} {call.note}") for call in calls]
        yield _details("Requests", ("Outcome", "By", "Status", "Call"), rows)
    if artwork.actions:
        yield _details("Actions", ("Action", "Why"), [(action.kind, action.reason) for action in artwork.actions])


def _details(title: str, heading: Sequence[str], rows: Sequence[Sequence[str]]) -> Element:
    lines = (_tag("tr", *(_tag("td", cell) for cell in row)) for row in rows)
    table = _tag("table", _tag("tr", *(_tag("th", cell) for cell in heading)), *lines)
    return _tag("details", _tag("summary", f"{title} ({len(rows)})"), table)


def _tag(tag: str, /, *content: Element | str, **attributes: str) -> Element:
    element = Element(tag, attributes)
    element.text = harmless("".join(each for each in content if isinstance(each, str)))
    element.extend(each for each in content if isinstance(each, Element))
    return element
