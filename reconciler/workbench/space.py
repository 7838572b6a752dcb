"""`gc`: freeing the space of what can be made again. It is what a person runs on a full disk, so it must work there."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from reconciler import files
from reconciler.document.fields import Value
from reconciler.drive.folder import Drive
from reconciler.engine.context import Context
from reconciler.engine.loop import run_once
from reconciler.engine.observe import observe_machine
from reconciler.engine.plan import requests
from reconciler.errors import FREE_SPACE, HostError, explained
from reconciler.golden.store import Store
from reconciler.home import Home
from reconciler.machine import overlays
from reconciler.machine.booted import Booted
from reconciler.machine.folder import MachineFolder
from reconciler.network.archive import cache
from reconciler.workbench.session import Session

OTHER_FILES = "even `gc` needs a little room, so first move a few megabytes of other files off that disk"


class Freed(Value):
    bytes: int
    removed: tuple[str, ...]


def gc(session: Session, names: Sequence[str], *, everything: bool = False) -> Freed:
    """Free all checkpoints but each artwork's last; with no names, also images, helpers and indexes not in use."""
    home, contexts = session.home, [session.known(name) for name in names or session.names()]
    folders = [folder for folder in (home.machines, home.goldens, home.tools, home.cache) if folder.exists()]
    had_reserve = home.reserve.exists()
    files.remove(home.reserve)
    before = sum(map(files.disk_usage, folders))
    try:
        # What is only deleted goes first, to make room. Freeing a build may then leave another golden unused.
        removed = [] if names else list(_free_what_is_shared(home, everything))
        removed += (each for context in contexts for each in _free_the_machine(context, everything))
        removed += (
            [] if names else [*_free_what_is_shared(home, everything), *map(str, cache.trim(home.archive_indexes))]
        )
    except (HostError, OSError) as raised:
        raise HostError(str(explained(raised)).replace(FREE_SPACE, OTHER_FILES)) from None
    freed = Freed(bytes=max(0, before - sum(map(files.disk_usage, folders))), removed=tuple(removed))
    if had_reserve:
        home.create()
    return freed


def free_the_images_of(context: Context) -> None:
    """Those of its goldens that nothing else uses. It forgets them last, so that this can be begun again."""
    applied = context.drive.applied()
    for path in Store.of_goldens(context.home).unused(_hashes_in_use(context.home, besides=context.drive)):
        if applied and path.stem in applied.built.values():
            files.remove(path)
    context.drive.forget_its_images()


def _free_the_machine(context: Context, everything: bool) -> list[str]:
    with context.drive.locked():
        context.sweep()
        have = observe_machine(context)
        run_once(context, have, [freeing := requests.gc(have, everything=everything)])
    return [f"{context.name}: {each}" for each in freeing.spent]


def _free_what_is_shared(home: Home, everything: bool) -> Iterator[str]:
    in_use, stores = _hashes_in_use(home), (Store.of_goldens(home), Store.of_parts(home), Store.of_tools(home))
    spent: list[Path] = [path for store in stores for path in store.unused(in_use)]
    spent += (each.path for each in Booted.all_in(home) if everything or not any(map(each.is_of, in_use)))
    spent += home.downloads.glob("*") if everything else ()
    for path in spent:
        files.remove(path)
        yield str(path)


def _hashes_in_use(home: Home, besides: Drive | None = None) -> set[str]:
    used = set[str]()
    for drive in (each for each in Drive.all_in(home) if not (besides and each.path == besides.path)):
        applied = drive.applied()
        used.update(applied.built.values() if applied else (), drive.goldens_of_bundles())
        used.update(rescue.golden for rescue in drive.rescues())
    for folder in (MachineFolder(home, path.name) for path in home.machines.glob("*")):
        builds = filter(None, (overlays.read_build(folder, number) for number in folder.numbers()))
        used.update(build.blueprint.golden for build in builds)
    return used
