"""Where entries are found: a workspace's own first, then a drive's pinned copy, then the built-in one.

An entry's file is named after its id, so only the entries that are used are ever read.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Generic, Self, TypeVar

from reconciler.catalog.goldens import Golden
from reconciler.catalog.runtimes import Runtime
from reconciler.catalog.techniques import Technique
from reconciler.catalog.tools import Tool
from reconciler.document.checking import Problem, load
from reconciler.document.fields import Value
from reconciler.document.reading import yaml_files
from reconciler.errors import InvalidInput, suggest

E = TypeVar("E", Golden, Runtime, Technique, Tool)

_PACKAGED = Path(__file__).parent / "builtin"
BUILT_IN = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
"""Inside the wheel, or at the root of a checkout."""

SHELVES = ("goldens", "techniques", "tools", "runtimes")


class Pinned(Value):
    """Built-in entries as they were when an artwork first used them."""

    goldens: dict[str, Golden] = {}
    techniques: dict[str, Technique] = {}
    tools: dict[str, Tool] = {}


@dataclass(frozen=True)
class Shelf(Generic[E]):
    noun: str
    model: type[E]
    workspace: Path
    pinned: Mapping[str, E] = field(default_factory=dict)
    _read: dict[Path, E] = field(default_factory=dict)

    @cached_property
    def _files(self) -> dict[str, Path]:
        folders = (root / f"{self.noun}s" for root in (BUILT_IN, self.workspace))
        return {path.stem: path for folder in folders if folder.is_dir() for path in yaml_files(folder)}

    def ids(self) -> list[str]:
        return sorted({*self._files, *self.pinned})

    def __iter__(self) -> Iterator[E]:
        return map(self.get, self.ids())

    def folder(self, id: str) -> Path:
        """Where the entry's relative paths start."""
        return self._files[id].parent if id in self._files else BUILT_IN / f"{self.noun}s"

    def is_built_in(self, id: str) -> bool:
        return self.folder(id) == BUILT_IN / f"{self.noun}s"

    def own_files(self) -> list[Path]:
        """The workspace's own entries."""
        return [path for id, path in self._files.items() if not self.is_built_in(id)]

    def unknown(self, id: str) -> str | None:
        """What to say if there is no such entry."""
        if id in self.ids():
            return None
        own = f"{self.workspace}/{self.noun}s/"
        return f'there is no {self.noun} "{id}", built in or in {own}; {suggest(id, self.ids())}'

    def get(self, id: str) -> E:
        if problem := self.unknown(id):
            raise InvalidInput(problem)
        if id in self.pinned and self.is_built_in(id):
            return self.pinned[id]
        path = self._files[id]
        if path not in self._read:
            self._read[path] = load(path, self.model, lambda entry: self._flaws(entry, path))
        return self._read[path]

    def _flaws(self, entry: E, path: Path) -> Iterator[Problem]:
        if entry.id != path.stem:
            yield Problem(("id",), f'id must be "{path.stem}", like its file; change one of them')
        for twin in yaml_files(path.parent):
            if twin.stem == path.stem and twin != path:
                yield Problem(("id",), f"{twin.name} beside it has the same id; keep one")
        if not isinstance(entry, Golden | Runtime):
            yield from entry.flaws(path.parent)


@dataclass(frozen=True)
class Catalog:
    workspace: Path
    goldens: Shelf[Golden]
    techniques: Shelf[Technique]
    tools: Shelf[Tool]
    runtimes: Shelf[Runtime]

    @classmethod
    def of(cls, workspace: Path) -> Self:
        return cls(
            workspace,
            Shelf("golden", Golden, workspace),
            Shelf("technique", Technique, workspace),
            Shelf("tool", Tool, workspace),
            Shelf("runtime", Runtime, workspace),
        )

    def with_pinned(self, pinned: Pinned) -> Self:
        return replace(
            self,
            goldens=replace(self.goldens, pinned=pinned.goldens),
            techniques=replace(self.techniques, pinned=pinned.techniques),
            tools=replace(self.tools, pinned=pinned.tools),
        )

    def own_files(self) -> list[Path]:
        shelves = (self.goldens, self.techniques, self.tools, self.runtimes)
        return [path for shelf in shelves for path in shelf.own_files()]

    def candidates(self, runtime: str, family: str | None = None) -> list[Tool]:
        """The tools that supply a runtime, module, library or program of this name."""
        return [tool for tool in self.tools if tool.answers_to(runtime) and family in (None, *tool.os)]


def workspace_of(folder: Path) -> Path:
    """The git repository that holds `folder`, or else the folder itself."""
    folder = folder.resolve()
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
