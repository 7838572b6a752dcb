"""Pages, scripts and other text.

They are searched and not parsed: period markup is seldom valid, scripts write more of it as they run, and
today's parsers refuse yesterday's languages.
"""

import codecs
import html
from itertools import islice
from typing import NamedTuple

from reconciler.autopsy.cursor import MAX_PART, Malformed, inflate
from reconciler.autopsy.extractors.registry import Extracted, Part, Signal, extractor
from reconciler.autopsy.patterns import Pattern
from reconciler.autopsy.specimens import Specimen
from reconciler.catalog.runtimes import FindingKind
from reconciler.document.fields import KIB

BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
BINARY = Pattern(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
MARKUP = Pattern(r"(?i)^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body|frameset)\b")
SHEBANG = Pattern(r"^#! *(?:\S*/)?(?:env +(?:-S +)?)?([\w.+-]+)")
QUOTED = r"""["']([^"'\n]+)["']"""
MAX_MATCHES = 20_000


class Clue(NamedTuple):
    kind: FindingKind
    pattern: Pattern
    separator: str | None = None
    """Where one match lists several."""


def _clue(kind: FindingKind, expression: str, separator: str | None = None) -> Clue:
    return Clue(kind, Pattern(f"(?m){expression}"), separator)


FILES = _clue("reference", r"""["']([\w./\\ -]*\w\.[A-Za-z][A-Za-z0-9]{1,5})["']""")
WEB = (
    _clue("element", r"(?i)<(applet|embed|object|canvas|frameset|iframe|bgsound|blink|marquee|layer|audio|video)\b"),
    _clue("element", r"(?i)\b(clsid:[0-9a-f-]+|application/x-[\w.+-]+|video/quicktime|model/vrml|vbscript)"),
    _clue("name", r"\b(document\.layers|document\.all|ActiveXObject|window\.open|getContext|AudioContext)\b"),
    _clue("reference", r"""(?i)\b(?:src|href|data|code|archive|movie|background) *= *\\?["']?([^\s"'<>\\]+)"""),
    _clue("module", rf"\brequire\( *{QUOTED}"),
    FILES,
)
CLUES: dict[str, tuple[Clue, ...]] = {
    "HTML": (_clue("title", r"(?i)<title[^<>]*>([^<]+)"), *WEB),
    "JavaScript": WEB,
    "Python": (
        _clue("module", r"^[ \t]*import +([\w., ]+?) *(?:$|[;#])", ","),
        _clue("module", r"^[ \t]*from +\.*([\w.]+) +import\b"),
        _clue("library", rf"\b(?:CDLL|WinDLL|LoadLibrary)\( *{QUOTED}"),
        _clue("element", r"""^[ \t]*(print) +["'\w]"""),
        _clue("main", r"""^if +__name__ *== *["'](__main__)"""),
        FILES,
    ),
    "Tcl": (
        _clue("module", r"\bpackage +require +(?:-exact +)?([\w:]+)"),
        _clue("reference", r"\bsource +([\w./-]+)"),
        FILES,
    ),
    "Java source": (_clue("module", r"^[ \t]*import +([\w.]+)\.[\w*]+ *;"), FILES),
    "VRML": (_clue("property", r"\A#((?:VRML|X3D) V[\d.]+)"), _clue("element", r"\b(EXTERNPROTO|Script)\b"), FILES),
    "Max patch": (_clue("name", r"""(?:"text" *: *"|#P newex(?: +\d+)+ +)([a-z][\w.~]*)"""), FILES),
    "shell script": (_clue("reference", r"([\w./\\-]+\.(?i:exe|com|bat|jar|py|tcl|sh|pl))\b"),),
    "autorun file": (_clue("starts", r"""(?i)^[ \t]*(?:open|shellexecute) *= *("[^"\n]+"|\S+)"""),),
    "package file": (_clue("reference", rf'"main" *: *{QUOTED}'),),
    "property list": (_clue("starts", r"<key>CFBundleExecutable</key>\s*<string>([^<]+)"),),
}
NAMES = {
    "HTML": ".html .htm .xhtml .shtml .hta",
    "JavaScript": ".js .mjs node",
    "Python": ".py .pyw python",
    "Tcl": ".tcl .tk wish tclsh",
    "Java source": ".java .pde",
    "VRML": ".wrl .wrz .vrml .x3dv",
    "Max patch": ".maxpat .mxt .pat",
    "shell script": ".sh .bat .cmd .command sh bash dash",
    "autorun file": "autorun.inf",
    "package file": "package.json",
    "property list": "info.plist",
}
"""The extensions, interpreters and file names of each language."""
LANGUAGES = {name: language for language, names in NAMES.items() for name in names.split()}


def _is_packed_world(specimen: Specimen, head: bytes) -> bool:
    return head.startswith(b"\x1f\x8b") and LANGUAGES.get(specimen.extension) == "VRML"


def _knows(specimen: Specimen, head: bytes) -> bool:
    is_text = bool(head) and not BINARY.occurs_in(head)
    return is_text or (specimen.extension in LANGUAGES and head.startswith(BOMS)) or _is_packed_world(specimen, head)


@extractor("text", _knows)
def extract(specimen: Specimen) -> Extracted:
    head = specimen.read(0, KIB)
    interpreter = next(SHEBANG.texts(head), "")
    hints = (specimen.name if "." in specimen.name else "", interpreter.rstrip("0123456789."), specimen.extension)
    language = next(filter(None, map(LANGUAGES.get, hints)), "HTML" if MARKUP.occurs_in(head) else "text")
    yield Signal("format", "container", language)
    if interpreter:
        yield Signal("property", "code", f"interpreter {interpreter}")
    if language not in CLUES:
        return
    data = specimen.read()
    if _is_packed_world(specimen, head):
        yield Part("expanded", data := inflate(data))
    elif head.startswith(BOMS):
        yield Part("as UTF-8", data := data.decode("utf-16", "replace").encode())
    data = data.removeprefix(codecs.BOM_UTF8).replace(b"\r", b"\n")
    is_whole = specimen.size <= MAX_PART
    for kind, pattern, separator in CLUES[language]:
        matches = pattern.texts(data)
        for text in islice(matches, MAX_MATCHES):
            for each in (part.strip().partition(" ")[0] for part in text.split(separator)) if separator else [text]:
                yield Signal(kind, "code", html.unescape(each[:2000]) if language == "HTML" else each.strip('"'))
        is_whole &= next(matches, None) is None
    if not is_whole:
        raise Malformed(f"only its first 32 MiB, and {MAX_MATCHES:,} matches of each pattern, are searched")
