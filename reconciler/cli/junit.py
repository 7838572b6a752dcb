"""An apply's report as JUnit XML, which CI systems show as a list of tests."""

from xml.etree.ElementTree import Element, SubElement, tostring

from reconciler.cli import render
from reconciler.markup import harmless
from reconciler.workbench.reports import ArtworkReport, Report

TAGS = {"failure": "failures", "error": "errors", "skipped": "skipped"}
MARK = b'<testsuite name="reconcile"'


def junit(report: Report) -> str:
    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", name="reconcile", tests=str(len(report.artworks)))
    for artwork in report.artworks:
        case = SubElement(suite, "testcase", classname="reconcile", name=artwork.name, time=f"{artwork.seconds:.3f}")
        if tag := _tag(artwork):
            first = next(iter((*artwork.problems, *artwork.gate.reasons)), artwork.state)
            SubElement(case, tag, message=harmless(first)).text = harmless("\n".join(render.lines_of(artwork)))
    suite.attrib |= {count: str(len(suite.findall(f"testcase/{tag}"))) for tag, count in TAGS.items()}
    return tostring(suites, encoding="unicode", xml_declaration=True) + "\n"


def _tag(artwork: ArtworkReport) -> str | None:
    """An error is the host's doing, and a failure the artwork's."""
    if artwork.error_code > 1:
        return "error"
    return {"converged": None, "suspended": "skipped"}.get(artwork.state, "failure")
