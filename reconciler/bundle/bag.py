"""Writes and checks a bundle's BagIt files (RFC 8493). Bytes are hashed as they are written, and not read again."""

import hashlib
import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from reconciler import fixity, probes
from reconciler.deadline import pause
from reconciler.errors import InvalidInput, Message
from reconciler.files import pieces_of
from reconciler.markup import harmless

DECLARATION, INFO, PAYLOAD_LIST, TAG_LIST = "bagit.txt", "bag-info.txt", "manifest-sha256.txt", "tagmanifest-sha256.txt"
MAX_LIST = 256 << 20
GET_ANOTHER = "get a good copy of the bundle"
MAX_PROBLEMS = 100
ESCAPES = {"%": "%25", "\r": "%0D", "\n": "%0A"}
RESPELT = "has had the accents or capitals of its name respelt, as a Mac or a FAT disk does"


class Packer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.packed: dict[str, tuple[str, int]] = {}
        """The SHA-256 and the size of each file so far."""

    def write(self, name: str, pieces: Iterable[bytes]) -> str:
        if re.search("[\udc80-\udcff]", name):
            raise InvalidInput(f"{name}: its name is not UTF-8, which a bag cannot list; rename it")
        digest, size = hashlib.sha256(), 0
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.folder / name).open("wb") as file:
            for piece in pieces:
                pause(0)
                digest.update(piece)
                size += file.write(piece)
        self.packed[name] = digest.hexdigest(), size
        return digest.hexdigest()

    def text(self, name: str, text: str) -> None:
        self.write(name, [text.encode()])

    def copy(self, name: str, source: Path) -> str:
        """With its date."""
        digest, date = self.write(name, pieces_of(source)), source.stat().st_mtime_ns
        os.utime(self.folder / name, ns=(date, date))
        return digest

    def close(self, info: Mapping[str, str]) -> None:
        payload = dict(self.packed)
        if lost := sorted(payload.keys() - dict(_walk(self.folder)).keys()):
            cure = "export to a disk that tells capitals from small letters, and pack the bundle with tar"
            raise InvalidInput(f"{lost[0]}: the disk under {self.folder.parent} cannot keep that name; {cure}")
        fields = {**info, "Payload-Oxum": f"{sum(size for _, size in payload.values())}.{len(payload)}"}
        self.text(DECLARATION, "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n")
        self.text(INFO, "".join(f"{label}: {harmless(' '.join(value.split()))}\n" for label, value in fields.items()))
        self._list(PAYLOAD_LIST, payload)
        self._list(TAG_LIST, self.packed.keys() - payload.keys())

    def _list(self, target: str, names: Iterable[str]) -> None:
        table = str.maketrans(ESCAPES)
        self.text(target, "".join(f"{self.packed[name][0]}  {name.translate(table)}\n" for name in sorted(names)))


def id_of(folder: Path) -> str:
    """The SHA-256 of the list of its payload, which so stands for every byte of that."""
    return fixity.sha256(plain_file(folder, PAYLOAD_LIST))


def plain_file(folder: Path, name: str) -> Path:
    path = folder / name
    if not probes.is_folder(folder):
        raise InvalidInput(Message("is not a folder", "name a bundle, unpacked if it came in an archive", folder))
    if not probes.is_file(path) or probes.resolved(path) != probes.resolved(folder) / name:
        raise InvalidInput(Message("is missing, or is a link", f"is {folder} a whole bundle?", path))
    return probes.to_read(path)


def listed(folder: Path, which: str = PAYLOAD_LIST) -> dict[str, str]:
    """Each file's SHA-256, by its name."""
    path, found = plain_file(folder, which), {}
    if path.stat().st_size > MAX_LIST:
        raise InvalidInput(Message(f"is past the limit of {MAX_LIST >> 20} MiB", GET_ANOTHER, path))
    plain = {code: char for char, code in ESCAPES.items()}
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        match = re.fullmatch(r"([0-9a-f]{64})[ \t]+(.+)", line.decode(errors="replace"))
        name = match and re.sub("%25|%0D|%0A", lambda code: plain[code[0]], match[2])
        if not (match and name and is_confined(name) and name.startswith("data/") == (which == PAYLOAD_LIST)):
            raise InvalidInput(
                Message(f"{path}:{number}: does not name a file inside the bundle", "get a good copy of it")
            )
        found[name] = match[1]
    return found


def is_confined(name: str) -> bool:
    return "\0" not in name and {"", ".", ".."}.isdisjoint(name.split("/"))


def check(folder: Path, digest_of: Callable[[str], str] | None = None) -> dict[str, str]:
    """Its payload, or else every changed, missing and extra file. `digest_of` reads a file by its name."""
    payload = listed(folder)
    check_list(folder)
    expected, found = payload | listed(folder, TAG_LIST), dict(_walk(folder))
    expected |= {name: "" for name in (DECLARATION, INFO) if name not in expected}
    missing, extra = expected.keys() - found.keys(), found.keys() - expected.keys() - {TAG_LIST}
    respelt = set(map(_folded, missing)) & set(map(_folded, extra))
    problems = [f"{name}: {RESPELT if _folded(name) in respelt else 'is missing'}" for name in missing]
    problems += [f"{name}: is a link or a device" for name, is_plain in found.items() if not is_plain]
    digest_of = digest_of or (lambda name: fixity.sha256(folder / name))
    problems += [f"{name}: has changed" for name in expected if found.get(name) and digest_of(name) != expected[name]]
    strays = sorted(name for name in extra if found[name] and _folded(name) not in respelt)
    said = [
        *(Message(f"{folder}/{each}", GET_ANOTHER) for each in sorted(problems)),
        *(Message("does not belong to it", "move it out of the bundle", folder / name) for name in strays),
    ]
    if said:
        raise InvalidInput(*said[:MAX_PROBLEMS])
    return payload


def check_quickly(folder: Path, digests: fixity.Digests) -> None:
    """As `check`, but it reads only the files that have changed since the last time."""
    probes.names_in(folder)  # a tree's stamp overlooks .git, which does not belong in a bundle
    known = {each.path: each.content for each in digests.tree(folder).members}
    check(folder, lambda name: known.get(name) or fixity.sha256(folder / name))


def check_list(folder: Path) -> None:
    """A damaged list would put the blame on files that are sound."""
    if listed(folder, TAG_LIST).get(PAYLOAD_LIST) != id_of(folder):
        raise InvalidInput(Message(f"has changed, or else {TAG_LIST} has", GET_ANOTHER, folder / PAYLOAD_LIST))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _walk(folder: Path) -> Iterator[tuple[str, bool]]:
    """All but the folders, and whether each is a plain file."""
    for name, info in fixity.walk(folder, ignored=()):
        if not stat.S_ISDIR(info.st_mode):
            yield name, stat.S_ISREG(info.st_mode)
