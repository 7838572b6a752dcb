"""The list of checksums in a folder that is never changed again, such as a rescue. `sha256sum -c` reads it too."""

import re
from pathlib import Path

from reconciler import files, fixity
from reconciler.errors import Damaged

LIST = "SHA256SUMS"


def record(folder: Path) -> None:
    found = sorted(name for name, _ in fixity.walk(folder) if name != LIST and (folder / name).is_file())
    own = (name for name in found if not name.startswith(files.PARTIAL) and name.isprintable())
    files.write_text(folder / LIST, "".join(f"{fixity.sha256(folder / name)}  {name}\n" for name in own))


def are_true(folder: Path) -> bool:
    try:
        return all(fixity.sha256(path) == sha256 for path, sha256 in recorded(folder).items())
    except (Damaged, OSError):
        return False


def recorded(folder: Path) -> dict[Path, str]:
    lines = (folder / LIST).read_bytes().decode(errors="replace").splitlines()
    found = [re.fullmatch(r"([0-9a-f]{64})  ((?!.*\.\./)[\w.].*)", line) for line in lines]
    if not (found and all(found)):
        raise Damaged(f"{folder / LIST}: is damaged; restore it from a backup")
    return {folder / each[2]: each[1] for each in found if each}
