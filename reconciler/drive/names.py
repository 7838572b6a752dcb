"""What a file is called on the CD, and which names a guest cannot hold.

The CD has three sets of names: Rock Ridge (true names; Unix guests), Joliet (Windows) and 8.3 (DOS).
Where a set has no room for a name it gets a unique stand-in, which is listed on the CD, and delivery
gives the file its true name back. A hybrid CD has HFS names (classic Mac OS), where `._x` is a part of `x`.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from reconciler.catalog.goldens import Family
from reconciler.fixity import Member

JOLIET_BYTES = 64
HFS_CHARACTERS = 31
MAC_ROMAN = frozenset(bytes(range(1, 256)).decode("mac_roman"))
FORBIDDEN = re.compile(r'[<>:"\\|?*\x00-\x1f]')
DEVICES = re.compile(r"(con|prn|aux|nul|com[1-9]|lpt[1-9])(\..*)?", re.IGNORECASE)

Shortener = Callable[[str, str, bool], str]
"""From a name, a mark such as `~1` and whether it is a folder's, to a name that fits."""


def joliet(name: str, mark: str, is_folder: bool) -> str:
    name = re.sub(r"[*:;?\\\x00-\x1f\U00010000-\U0010ffff]", "_", name)
    stem, end = _stem_and_end(name, mark, is_folder)
    return stem.encode()[: JOLIET_BYTES - len(end.encode())].decode(errors="ignore") + end


def dos(name: str, mark: str, is_folder: bool) -> str:
    stem, _, extension = name.upper().rpartition(".")
    if is_folder or not stem:
        stem, extension = name.upper(), ""
    stem, extension = (re.sub(r"[^A-Z0-9_]", "_", part) for part in (stem, extension))
    return stem[: 8 - len(mark)] + mark.replace("~", "_") + (f".{extension[:3]}" if extension else "")


def hfs(name: str, mark: str, is_folder: bool) -> str:
    """A colon stands for the slash that a classic Mac shows, as it does under Mac OS X."""
    name = "".join(each if each in MAC_ROMAN else "_" for each in unicodedata.normalize("NFC", name))
    # HFS takes a no-break space for a space, and genisoimage drops a `._x` that has no `x`.
    name = re.sub(r"^\.(?=_)", "_", name.replace("\xa0", " "))
    stem, end = _stem_and_end(name, mark, is_folder)
    return stem[: HFS_CHARACTERS - len(end)] + end


def _stem_and_end(name: str, mark: str, is_folder: bool) -> tuple[str, str]:
    """The part of a name that may be cut short, and the mark and extension that must stay."""
    stem, dot, extension = name.rpartition(".")
    if is_folder or not stem or len(extension) > 8:
        return name, mark
    return stem, mark + dot + extension


def sidecars(members: Iterable[Member]) -> dict[str, Member]:
    """Each `._x`, which holds a resource fork, by the path of its `x`."""
    by_path = {member.path: member for member in members}
    found = {}
    for path in by_path:
        folder, slash, name = path.rpartition("/")
        sidecar = by_path.get(f"{folder}{slash}._{name}")
        if sidecar and sidecar.kind in ("file", "program") and not name.startswith("._"):
            found[path] = sidecar
    return found


def assign(members: Iterable[Member], shorten: Shortener) -> dict[str, str]:
    """Each member's path in one set of names. A name that fits always keeps itself."""
    folders: dict[str, list[Member]] = {}
    for member in members:
        folders.setdefault(member.path.rpartition("/")[0], []).append(member)
    paths = {"": ""}
    for parent, children in sorted(folders.items()):
        wishes = {child: shorten(_name(child), "", child.kind == "folder") for child in children}
        taken: set[str] = set()
        marks: dict[str, Iterator[int]] = {}
        for child in sorted(children, key=lambda child: wishes[child].casefold() != _name(child).casefold()):
            name = wishes[child]
            while name.casefold() in taken:
                # Names that start alike draw on one counter, or a folder of them would take quadratic time.
                mark = next(marks.setdefault(wishes[child][:3].casefold(), count(1)))
                name = shorten(_name(child), f"~{mark}", child.kind == "folder")
            taken.add(name.casefold())
            paths[child.path] = f"{paths[parent]}/{name}".removeprefix("/")
    del paths[""]
    return paths


def as_seen_by(family: Family, members: Iterable[Member]) -> dict[str, str]:
    """Each member's path on the CD, as a guest of this family reads it."""
    if family in ("linux", "macos"):
        return {member.path: member.path for member in members}
    if family == "classic-mac":
        return assign(_without_sidecars(members), hfs)
    return assign(members, joliet if family == "windows" else dos)


def stand_ins(paths: dict[str, str]) -> dict[str, str]:
    """Those of `paths` whose own name differs from the true one by more than case."""
    return {
        true: seen
        for true, seen in paths.items()
        if true.rpartition("/")[2].casefold() != seen.rpartition("/")[2].casefold()
    }


def objections(family: Family, members: Iterable[Member]) -> Iterator[tuple[str, str]]:
    """Each path that cannot reach such a guest under its own name, and why."""
    first: dict[str, str] = {}
    for member in _without_sidecars(members) if family == "classic-mac" else members:
        name = _name(member)
        folded = unicodedata.normalize("NFC", member.path).casefold()
        if re.search("[\udc80-\udcff]", name + (member.content if member.kind == "link" else "")):
            yield member.path, "its name is not UTF-8"
        elif family not in ("linux", "macos") and member.kind == "link":
            yield member.path, "it is a symbolic link, which this guest does not have"
        elif family != "linux" and first.setdefault(folded, member.path) != member.path:
            yield member.path, f'this guest cannot tell its name from "{first[folded]}"'
        elif family == "windows" and (FORBIDDEN.search(name) or DEVICES.fullmatch(name) or name[-1] in ". "):
            yield member.path, "Windows does not allow its name"
        elif family == "classic-mac" and name.startswith("._"):
            yield member.path, "it is named as the resource fork of a file that is not there"
        elif family == "classic-mac" and hfs(name, "", False) != unicodedata.normalize("NFC", name):
            yield member.path, f"an HFS name has at most {HFS_CHARACTERS} characters, in MacRoman, with plain spaces"


def _without_sidecars(members: Iterable[Member]) -> list[Member]:
    members = list(members)
    forks = set(sidecars(members).values())
    return [member for member in members if member not in forks]


def _name(member: Member) -> str:
    return member.path.rpartition("/")[2]
