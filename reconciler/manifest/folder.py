"""Finding and reading the manifests at some paths. `apply`, the watcher and the page all take them from here."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from reconciler import probes
from reconciler.document import reader
from reconciler.document.reader import Document, value_at, yaml_files
from reconciler.errors import InvalidInput


@dataclass(frozen=True)
class ManifestFile:
    """As written, and not yet checked. A folder that gives no files stands in their place, with the reason."""

    path: Path
    document: Document | None = None
    problems: tuple[str, ...] = ()
    is_empty_folder: bool = False
    is_anothers: bool = False
    """It was looked for as one artwork's, and has another's name by now."""

    @property
    def own_path(self) -> Path:
        """So that nothing is shown or done under the wrong artwork's name."""
        if self.is_anothers:
            raise InvalidInput(*self.problems)
        return self.path

    def value_at(self, *keys: str) -> object:
        return value_at(self.document.data, *keys) if self.document else None

    def text_at(self, *keys: str) -> str | None:
        return value if isinstance(value := self.value_at(*keys), str) else None


def read_all(paths: Iterable[Path], read: Callable[[Path], Document] = reader.read) -> Iterator[ManifestFile]:
    """A file that is reached twice, as through a link, counts once. A name belongs to the first file that has it."""
    places: dict[str, str] = {}
    for file in _files(paths, read):
        if file.document and (name := file.text_at("name")):
            place = file.document.place(("name",))
            # Names become folders, and some file systems do not tell cases apart.
            if (first := places.setdefault(name.casefold(), place)) != place:
                taken = f'{place}: the name "{name}" is taken by {first}; give each artwork its own'
                file = replace(file, problems=(taken,))
        yield file


def read_one(path: Path, read: Callable[[Path], Document]) -> ManifestFile:
    try:
        return ManifestFile(path, read(path))
    except InvalidInput as error:
        return ManifestFile(path, problems=error.problems)


def _files(paths: Iterable[Path], read: Callable[[Path], Document]) -> Iterator[ManifestFile]:
    seen = set[Path]()
    for path in paths:
        try:
            files = {file: probes.resolved(file) for file in (yaml_files(path) if probes.is_folder(path) else [path])}
        except (OSError, RuntimeError) as error:
            why = getattr(error, "strerror", error)
            yield ManifestFile(path, problems=(f"{path}: cannot be read: {why}; check the path",))
            continue
        if not files:
            problem = f"{path}: holds no .yaml or .yml file; name a manifest, or the folder that has them"
            yield ManifestFile(path, problems=(problem,), is_empty_folder=True)
        for file, real in files.items():
            if real not in seen:
                seen.add(real)
                yield read_one(file, read)
