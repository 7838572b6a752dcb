"""A first manifest, for a person to correct. It always waits for their sign-off."""

import posixpath
import re
import textwrap
from collections.abc import Iterator

from reconciler.autopsy.verdict import Boot, Decided, Suggestion, Verdict
from reconciler.catalog.goldens import Golden
from reconciler.catalog.shelves import Catalog
from reconciler.catalog.techniques import Part
from reconciler.document.fields import NAME, NAME_IN_WORDS
from reconciler.errors import InvalidInput

STAND_IN = "linux-desktop"
"""A manifest must name some base."""
MAX_TECHNIQUES = 25
MAX_COMMENT = 1_000


def draft(verdict: Verdict, name: str, source: str, catalog: Catalog, encoding: str | None = None) -> str:
    """`source` is the path to write down, from the manifest's folder."""
    if not re.fullmatch(NAME, name):
        raise InvalidInput(f'"{name}" cannot name an artwork; use {NAME_IN_WORDS}')
    golden = catalog.goldens.get(verdict.base.id if verdict.base else STAND_IN)
    lines = [
        *_preamble(verdict),
        "version: 1",
        f"name: {_scalar(name)}",
        "# about: {title: , artist: , year: }",
        *(_reason(verdict.base) if verdict.base else _comment("TO DO: this base is only a stand-in.")),
        f"base: {_scalar(golden.id)}",
        "artwork:",
        *_indented(_boot(verdict.boot, source) if verdict.boot else _source(verdict, golden, source, encoding)),
        *_techniques(verdict, golden, catalog),
        "gate:",
        *_indented(_gate(verdict, golden)),
    ]
    return "\n".join(lines) + "\n"


def _preamble(verdict: Verdict) -> Iterator[str]:
    yield from _comment("Drafted from an autopsy, which did not run the work. Check every line.")
    if verdict.kind:
        yield from _comment(f"Kind of work: {verdict.kind.name}")
    for runtime in verdict.runtimes:
        yield "#"
        yield from _comment(runtime.name + (", says a model" if runtime.by == "model" else ""))
        yield from (line for step in runtime.recipe for line in _comment(f"  Step: {step}"))
        yield from (line for note in runtime.fidelity for line in _comment(f"  Fidelity: {note}"))
    for question in verdict.questions:
        yield "#"
        yield from _comment(f"TO DO: {question.text}")
        yield from (line for choice in question.choices[:25] for line in _comment(f"  {choice}"))


def _source(verdict: Verdict, golden: Golden, source: str, encoding: str | None) -> Iterator[str]:
    yield f"source: {_scalar(source)}"
    if encoding:
        yield f"encoding: {_scalar(encoding)}"
    if verdict.entry:
        yield from _reason(verdict.entry)
        yield f"{'' if _launches(verdict, golden) else '# '}entry: {_scalar(verdict.entry.path)}"
    else:
        yield "# entry: TO DO"
    if any(each.about == "installer" for each in verdict.questions):
        yield "# answers: {installer_is_artwork: false}"


def _boot(boot: Boot, source: str) -> Iterator[str]:
    yield from _reason(boot)
    file = posixpath.join(source, boot.in_source) if boot.in_source else source
    yield from ("media:", f"  - file: {_scalar(file)}")
    if boot.in_source is None and boot.member:
        yield f"    member: {_scalar(boot.member)}"
    yield from (f"    as: {boot.carrier}", "    boot: true")


def _launches(verdict: Verdict, golden: Golden) -> bool:
    return bool(verdict.entry and verdict.base and golden.agent)


def _techniques(verdict: Verdict, golden: Golden, catalog: Catalog) -> Iterator[str]:
    parts: set[Part] = {"network", "media" if verdict.boot else "source"}
    if _launches(verdict, golden):
        parts.add("entry")
    suggested = [each for each in verdict.techniques if not catalog.techniques.unknown(each.technique)]
    if suggested:
        yield "techniques:"
    for each in suggested[:MAX_TECHNIQUES]:
        is_ready = not (
            each.missing or each.by == "model" or catalog.techniques.get(each.technique).misfit(golden, parts)
        )
        yield from _indented(_reason(each))
        if "helper" in each.missing:
            yield "  # The tools library lacks it. Add it with `reconcile tool add`."
        yield from (f"  {line}" if is_ready else f"  # {line}" for line in _use(each))
    if (more := len(suggested) - MAX_TECHNIQUES) > 0:
        yield f"  # `reconcile autopsy` lists {more} more."


def _use(suggestion: Suggestion) -> Iterator[str]:
    yield f"- use: {suggestion.technique}"
    values = [
        f"{key}: {value if isinstance(value, int) else _scalar(value)}" for key, value in suggestion.values.items()
    ]
    if values := values + [f"{key}: TO DO" for key in suggestion.missing]:
        yield f"  with: {{{', '.join(values)}}}"


def _gate(verdict: Verdict, golden: Golden) -> Iterator[str]:
    yield "# Nothing is promoted until a person has seen the work and run `reconcile approve`."
    yield "signoff: required"
    if verdict.entry and verdict.entry.is_program and _launches(verdict, golden):
        yield f"process: {_scalar(posixpath.basename(verdict.entry.path))}"
        yield "# Add what marks a healthy run: `moving: true`, or `shows:` with words from its screen."
        yield "screen: {painting: true}"
    else:
        yield "# For a work that stands still, put `shows:` with words from its screen in place of `moving`."
        yield "screen: {painting: true, moving: true}"


def _reason(decided: Decided) -> Iterator[str]:
    who = {"rule": "", "person": "As answered: ", "model": "A model's guess: "}[decided.by]
    return _comment(who + "; ".join(decided.evidence))


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def _comment(text: str) -> Iterator[str]:
    """No character in it can end the line."""
    safe = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text[:MAX_COMMENT])
    indent = " " * (len(safe) - len(safe.lstrip()) + 2)
    return (f"# {line}" for line in textwrap.wrap(safe, 110, subsequent_indent=indent, break_on_hyphens=False))


def _scalar(text: str) -> str:
    """YAML that reads back as exactly this text."""
    is_keyword = text.lower() in ("null", "true", "false", "yes", "no", "on", "off", "y", "n", ".inf", ".nan")
    if re.fullmatch(r"(\.{0,2}/|[A-Za-z])[A-Za-z0-9._/-]*", text) and not is_keyword:
        return text
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return '"' + "".join(char if char.isalnum() or char in "./-_ " else f"\\U{ord(char):08x}" for char in text) + '"'
