"""Which manifest belongs to which name. A file is read again only once it has changed."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from reconciler.document.fields import NAME
from reconciler.document.reader import MAX_BYTES, Document, read
from reconciler.drive.folder import Applied, Drive
from reconciler.errors import ReconcileError
from reconciler.home import Home
from reconciler.manifest.folder import ManifestFile, read_all, read_one
from reconciler.workbench.session import names_another

T = TypeVar("T")


@dataclass(frozen=True)
class Index:
    artworks: dict[str, ManifestFile]
    problems: tuple[str, ...]
    """Of the files that belong to no artwork."""


def index(home: Home, folder: Path) -> Index:
    """The folder's manifests, and those that the home's other artworks were applied from."""
    artworks, strays = dict[str, ManifestFile](), list[ManifestFile]()
    for file in (each for each in read_all([folder], _document) if not each.is_empty_folder):
        if not file.problems and re.fullmatch(NAME, name := file.text_at("name") or ""):
            artworks[name] = file
        else:
            nameless = f"{file.path}: has no name that an artwork can have; see `reconcile validate`"
            strays.append(replace(file, problems=file.problems or (nameless,)))
    artworks |= {name: _as_that_of(name, path) for name, path in _applied(home, set(artworks))}
    owned = {each.path for each in artworks.values()}
    artworks = {said: each for each in strays if each.path not in owned and (said := _name_in(each.path))} | artworks
    problems = tuple(problem for each in strays if each.path not in owned for problem in each.problems)
    return Index(dict(sorted(artworks.items())), problems)


def _as_that_of(name: str, path: Path) -> ManifestFile:
    file = read_one(path, _document)
    if (other := file.text_at("name")) and other != name and re.fullmatch(NAME, other):
        return ManifestFile(path, problems=(names_another(path, name, other),), is_anothers=True)
    return file


def _name_in(path: Path) -> str | None:
    """Of a manifest that is not sound YAML, so that it can still be opened and mended."""
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MAX_BYTES)
        found = re.search(rf"(?m)^name: *[\"']?({NAME})[\"']? *(#.*)?$", text)
        return found[1] if found and re.search("(?m)^base:", text) else None
    return None


def _applied(home: Home, but: set[str]) -> Iterator[tuple[str, Path]]:
    for drive in (each for each in Drive.all_in(home) if each.name not in but):
        if path := applied_from(drive):
            yield drive.name, path


def applied_from(drive: Drive) -> Path | None:
    with suppress(ReconcileError, OSError):  # a drive that cannot be read has no manifest to show
        return _latest(_manifest_in, drive.path / "applied.json")
    return None


def _document(path: Path) -> Document:
    with suppress(OSError):  # reading it will say what is wrong
        return _latest(read, path)
    return read(path)


def _manifest_in(record: Path) -> Path:
    return Applied.stored_in(record).path


def _latest(reader: Callable[[Path], T], path: Path) -> T:
    info = path.stat()
    found: T = _remembered(reader, path, (info.st_ino, info.st_size, info.st_ctime_ns))
    return found


@lru_cache(maxsize=8192)
def _remembered(reader: Callable[[Path], Any], path: Path, version: object) -> Any:
    return reader(path)
