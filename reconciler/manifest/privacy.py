"""Takes `about.private` out of a manifest that is to leave its workspace."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from reconciler.document import reader
from reconciler.errors import InvalidInput
from reconciler.manifest.models import About, Manifest

LEFT_OUT = b"# The private fields of this manifest are left out, and with them its comments.\n"


def without_private(data: Any) -> dict[str, Any]:
    """A slip of indentation can move the private fields, so whatever stands where it should not goes too."""
    if not isinstance(data, dict):
        return {}
    known = {name: each for name, each in data.items() if name in Manifest.model_fields}
    for name in (name for name, each in known.items() if isinstance(each, dict) and name != "labels"):
        fields = About.model_fields if name == "about" else known[name]
        known[name] = {key: value for key, value in known[name].items() if key in fields and key != "private"}
    return known


def public_text(raw: bytes) -> bytes:
    """As it is, if it has no private field. Otherwise it is written out afresh, since a comment may give one away."""
    if b"private" not in (plain := raw.replace(b"\0", b"").lower()):
        return raw
    try:
        data = reader.of_bytes(Path("manifest.yaml"), raw).data
    except InvalidInput:  # a save-point may hold one that was broken
        return LEFT_OUT
    public, is_commented_out = without_private(data), re.search(rb"#\s*private\s*:", plain)
    return raw if public == data and not is_commented_out else LEFT_OUT + reader.as_yaml(public).encode()


def has_private(path: Path) -> bool:
    """Whether a file, which may be anything, is a manifest with private fields."""
    with suppress(InvalidInput):
        return path.suffix.lower() in (".yaml", ".yml") and bool(
            reader.value_at(reader.read(path).data, "about", "private")
        )
    return False
