"""Building a golden's image or a tool's file from its catalog entry."""

import tarfile
from pathlib import Path

from reconciler import fixity, programs
from reconciler.catalog.goldens import Golden
from reconciler.catalog.tools import DebianPackages, Tool
from reconciler.errors import HostError, InvalidInput
from reconciler.golden import bootable, debian
from reconciler.golden.store import Built, Store
from reconciler.home import Home

IMPORTED = "imported"


def recipe_key(entry: Golden | Tool) -> str:
    """A hash of all that goes into a build of the entry today, the agent included."""
    if entry.recipe is None:
        return IMPORTED
    has_agent = isinstance(entry, Golden) and entry.recipe.debian
    return fixity.key(entry.recipe.essence(), bootable.agent_files() if has_agent else None)


def import_command(golden: Golden) -> str:
    return f"reconcile golden import {golden.id} IMAGE" + (" --loader IMAGE" if golden.hardware.loader else "")


def build_golden(home: Home, golden: Golden, *, again: bool = False) -> Built:
    if golden.recipe is None:
        raise InvalidInput(f"{golden.id} has no recipe; supply a disk of your own with `{import_command(golden)}`")

    def make(scratch: Path) -> Path:
        assert golden.recipe
        image = scratch / "image.qcow2"
        if recipe := golden.recipe.debian:
            debian.bootstrap(golden.id, recipe, scratch / "system.tar")
            disk = bootable.make_disk(golden.id, recipe, scratch)
            programs.run("qemu-img", "convert", "-f", "raw", "-O", "qcow2", disk, image)
        elif golden.recipe.blank:
            programs.run("qemu-img", "create", "-f", "qcow2", image, str(golden.recipe.blank.size))
        return image

    return Store.of_goldens(home).build(golden.id, recipe_key(golden), make, again=again)


def build_tool(home: Home, tool: Tool) -> Built:
    recipe = tool.recipe
    assert recipe
    return Store.of_tools(home).build(tool.id, recipe_key(tool), lambda scratch: _pack(tool.id, recipe, scratch))


def _pack(id: str, recipe: DebianPackages, scratch: Path) -> Path:
    """The same packages always give the same bytes."""
    fetched = {path.name.partition("_")[0]: path for path in debian.download(id, recipe, scratch)}
    packed = scratch / "packages.tar"
    with tarfile.open(packed, "w") as archive:
        for name in sorted(recipe.packages):
            if name not in fetched:
                raise HostError(f"{id}: Debian {recipe.suite} has no package called {name}; correct the recipe")
            member = tarfile.TarInfo(fetched[name].name)
            member.size = fetched[name].stat().st_size
            with fetched[name].open("rb") as package:
                archive.addfile(member, package)
    return packed
