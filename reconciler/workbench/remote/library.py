"""Reads the catalogs for a remote caller, and writes and checks the workspace's plugins."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from reconciler import files
from reconciler.catalog.goldens import Golden
from reconciler.catalog.techniques import Technique
from reconciler.catalog.tools import Tool
from reconciler.document.fields import Name, Value
from reconciler.errors import InvalidInput
from reconciler.plugins import author_tools
from reconciler.workbench import catalogs, network
from reconciler.workbench.remote.caller import Caller


class Shelved(Value):
    id: str
    os: str
    era: str
    has_agent: bool
    image: catalogs.Image | None


class Fitting(Value):
    id: str
    when: str
    problem: str
    phase: tuple[str, ...]
    parameters: dict[str, Any]
    """The JSON Schema of its `with`."""
    caveats: tuple[str, ...]
    in_use: bool


class Written(Value):
    path: str
    """What to list under `plugins` in a manifest."""
    files: tuple[str, ...]


def goldens(caller: Caller) -> list[Shelved]:
    """List the base machines, and which of them have an image on this host."""
    home = caller.session.home
    return [
        Shelved(id=g.id, os=g.os.name, era=str(g.era), has_agent=bool(g.agent), image=catalogs.image_of(home, g))
        for g in caller.session.catalog().goldens
    ]


def golden(caller: Caller, id: str) -> Golden:
    """Show a golden's hardware, agent and licence."""
    return caller.session.catalog().golden(id)


def techniques(caller: Caller, name: str | None = None) -> list[Fitting]:
    """List the ways to revive a work, with their parameters and caveats. With a name, only those that fit it."""
    found, used = list(caller.session.catalog().techniques), set[str]()
    if name:
        spec = caller.session.load([caller.listing(name).own_path])[0].spec
        found, used = catalogs.techniques_for(caller.session, spec), {each.use for each in spec.manifest.techniques}
    return [Fitting.model_validate({**dict(each), "in_use": each.id in used}) for each in found]


def technique(caller: Caller, id: str) -> Technique:
    """Show a technique in full, with its steps and routes."""
    return caller.session.catalog().techniques.get(id)


def tool(caller: Caller, id: str) -> Tool:
    """Show a helper runtime of the tools library."""
    return caller.session.catalog().tools.get(id)


def schema(caller: Caller, kind: str = "manifest") -> dict[str, Any]:
    """The JSON Schema of a manifest, golden, golden-extension, technique, tool, player, runtime or plugin."""
    return catalogs.schema(kind)


def contract(caller: Caller) -> dict[str, Any]:
    """All that a plugin can do: its files, its manifest's schema and the types that its code gets."""
    return author_tools.contract()


def new_plugin(caller: Caller, id: Name, host: str) -> Written:
    """Write a small plugin that works, in the workspace's `plugins` folder, to start from."""
    return _written(caller, network.new_plugin(_plugin_folder(caller, id), host))


def write_plugin(caller: Caller, id: Name, contents: Mapping[str, str]) -> Written:
    """Write files of a plugin, as {"manifest.yaml": TEXT, "plugin.py": TEXT}, in the workspace's `plugins` folder.

    Its code runs on the host once a manifest lists it. Read `plugin_contract` first, and `plugin_check` after.
    """
    folder = _plugin_folder(caller, id)
    places = {caller.confined(folder / name): text for name, text in contents.items()}
    for place in places:
        is_under_a_file = any(each.is_file() or each in places for each in place.parents)
        if folder not in place.parents or place.is_dir() or is_under_a_file:
            raise InvalidInput(f"{place}: cannot be a file of the plugin; name one such as plugin.py or web/index.html")
    for name, listing in caller.index().artworks.items():
        listed = listing.value_at("plugins") or []
        folders = (listing.path.parent / str(each) for each in (listed if isinstance(listed, list) else [listed]))
        if name in caller.session.names() and folder in map(Path.resolve, folders):
            caller.session.context(name).record(f"edit the plugin {id}", ", ".join(contents))
    for place, text in places.items():
        files.replace(place, text.encode())
    return _written(caller, folder)


def check_plugin(caller: Caller, source: str) -> network.Checked:
    """Check the manifest of a plugin in the workspace, and run its setup on the host."""
    return network.check_plugin(caller.confined(source))


def _plugin_folder(caller: Caller, id: str) -> Path:
    return caller.confined(caller.workspace / "plugins" / id)


def _written(caller: Caller, folder: Path) -> Written:
    names = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
    return Written(path=os.path.relpath(folder, caller.folder), files=tuple(names))
