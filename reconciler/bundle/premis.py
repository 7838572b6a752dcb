"""Writes a bundle's PREMIS 3 record, which lists its files, what was done to them, and by whom."""

import mimetypes
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element

from reconciler import markup
from reconciler.bundle.record import Record
from reconciler.bundle.report import licences
from reconciler.condition.formats import Format
from reconciler.drive import remarks
from reconciler.drive.ledger import is_a_program
from reconciler.drive.treatment import TreatmentRecord
from reconciler.markup import tag

NAMESPACES = {"xmlns": "http://www.loc.gov/premis/v3", "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance"}
_TYPES = mimetypes.MimeTypes()


class Happening(NamedTuple):
    """An event, with a type from the Library of Congress's vocabulary."""

    type: str
    time: datetime
    by: str
    detail: str
    outcome: str = "success"
    outcome_detail: str | None = None


def premis(record: Record, packed: Mapping[str, tuple[str, int]], formats: Mapping[str, Format] = {}) -> str:
    events, work = sorted(_happenings(record), key=lambda each: each.time), record.manifest.name
    software = [f"{name} {version}" for name, version in record.provenance.versions.items()]
    root = tag(
        "premis",
        _work(record),
        *(_file(name, *about, formats.get(name), work) for name, about in packed.items()),
        *(_event(f"{record.key[:12]}-{n}", each, work, software) for n, each in enumerate(events, 1)),
        *(_agent(name, "software" if is_a_program(name) else "person") for name in dict.fromkeys(e.by for e in events)),
        *(_agent(name, "software") for name in software),
        *_rights(record),
        version="3.0",
        **NAMESPACES,
    )
    return markup.xml(root)


def _happenings(record: Record) -> Iterator[Happening]:
    yield from (Happening(each.type, each.time, each.by, each.detail) for each in record.provenance.events)
    treatment = record.treatment or TreatmentRecord()
    for deed in treatment.by_hand:
        yield Happening("modification", deed.time, deed.by, f"By hand: {deed.what}")
    for frozen in [each for each in record.provenance.events if each.type == "creation"][:1]:
        for file in treatment.changes.files:
            detail = f"In the frozen guest, {file.path} was {file.how}"
            yield Happening("modification", frozen.time, frozen.by, detail, outcome_detail=file.diff)
        if limit := treatment.changes.limit:
            yield Happening("fixity check", frozen.time, frozen.by, f"In the frozen guest: {limit}", "warning")
    told = {each.time for each in record.provenance.events if each.type == "appraisal"}
    for remark in (each for each in treatment.remarks if each.time not in told):
        outcome = "failure" if remark.runs is False or remark.kind == "refusal" else "success"
        detail = f"{remark.kind.capitalize()}: {remarks.in_words(remark)}"
        yield Happening("appraisal", remark.time, remark.by, detail, outcome)


def _work(record: Record) -> Element:
    about, kind = record.manifest.about, {"xsi:type": "representation"}
    number = [_identifier("object", about.accession, "accession number")] if about.accession else []
    properties = (tag("significantProperties", tag("significantPropertiesValue", e)) for e in about.significant or ())
    return tag("object", _identifier("object", record.manifest.name), *number, *properties, **kind)


def _rights(record: Record) -> Iterator[Element]:
    if rights := record.manifest.about.rights:
        other = tag(
            "otherRightsInformation", tag("otherRightsBasis", "As the owner states"), tag("otherRightsNote", rights)
        )
        yield _statement(record, "the work", tag("rightsBasis", "other"), other)
    for id, licence in licences(record):
        terms = tag("licenseInformation", tag("licenseTerms", f"{licence.name}. {licence.notes}".strip()))
        yield _statement(record, id, tag("rightsBasis", "license"), terms)


def _statement(record: Record, of: str, *content: Element) -> Element:
    link = _identifier("linkingObject", record.manifest.name)
    return tag("rights", tag("rightsStatement", _identifier("rightsStatement", of), *content, link))


def _identifier(of: str, value: str, kind: str = "local") -> Element:
    return tag(f"{of}Identifier", tag(f"{of}IdentifierType", kind), tag(f"{of}IdentifierValue", value))


def _file(name: str, sha256: str, size: int, known: Format | None, work: str) -> Element:
    characteristics = tag(
        "objectCharacteristics",
        tag("fixity", tag("messageDigestAlgorithm", "SHA-256"), tag("messageDigest", sha256)),
        tag("size", str(size)),
        _format(name, known),
    )
    kind = tag("relationshipType", "structural"), tag("relationshipSubType", "is included in")
    part = tag("relationship", *kind, _identifier("relatedObject", work))
    return tag("object", _identifier("object", name), characteristics, part, **{"xsi:type": "file"})


def _format(name: str, known: Format | None) -> Element:
    if known is None:
        form = _TYPES.guess_type(name)[0] or "application/octet-stream"
        return tag("format", tag("formatDesignation", tag("formatName", form)), tag("formatNote", "Going by its name"))
    version = [tag("formatVersion", known.version)] if known.version else []
    return tag(
        "format",
        tag("formatDesignation", tag("formatName", known.name), *version),
        tag("formatRegistry", tag("formatRegistryName", "PRONOM"), tag("formatRegistryKey", known.puid)),
        tag("formatNote", f"By Siegfried: {known.basis}"),
    )


def _event(id: str, event: Happening, work: str, software: list[str]) -> Element:
    more = (
        [tag("eventOutcomeDetail", tag("eventOutcomeDetailNote", event.outcome_detail))] if event.outcome_detail else []
    )
    return tag(
        "event",
        _identifier("event", id),
        tag("eventType", event.type),
        tag("eventDateTime", event.time.isoformat(timespec="seconds")),
        tag("eventDetailInformation", tag("eventDetail", event.detail)),
        tag("eventOutcomeInformation", tag("eventOutcome", event.outcome), *more),
        *(_identifier("linkingAgent", name) for name in (event.by, *(() if event.type == "appraisal" else software))),
        _identifier("linkingObject", work),
    )


def _agent(name: str, kind: str) -> Element:
    return tag("agent", _identifier("agent", name), tag("agentName", name), tag("agentType", kind))
