"""`save-point`: making, listing, comparing and restoring them."""

from collections.abc import Callable, Mapping
from pathlib import Path

from reconciler import files
from reconciler.document.fields import Value
from reconciler.drive.savepoints import SavePoint, SavePoints
from reconciler.engine import workings
from reconciler.engine.site import Site
from reconciler.engine.state import Desired
from reconciler.engine.workings import MANIFEST, OUTCOME, Outcome
from reconciler.errors import InvalidInput
from reconciler.workbench import outputs
from reconciler.workbench.session import Session


class Restored(Value):
    written: tuple[Path, ...]
    earlier: str | None = None
    """The save-point that has those files as they were."""


def listed(session: Session, name: str) -> list[SavePoint]:
    """An artwork's save-points, newest first."""
    return SavePoints.of(session.known(name).drive).all()


def make(session: Session, name: str, message: str = "") -> SavePoint:
    """Save the manifest, plugins, notes and analysis as they are now, unless the newest save-point has just those."""
    site = session.known(name)
    return workings.save(site, _own(session, site), message.strip() or "Made by hand")


def compare(session: Session, name: str, commit: str, other: str | None = None) -> str:
    """What has changed from one save-point to another, or to the files as they are now, as a unified diff."""
    site = session.known(name)
    points = SavePoints.of(site.drive)
    start = points.find(commit).commit
    if other:
        return points.difference(start, points.find(other).commit)
    try:
        return points.difference(start, workings.contents(site, _own(session, site)))
    except InvalidInput:  # what has broken the manifest is just what is being looked for
        if (applied := site.drive.applied()) is None:
            raise
        saved = points.contents(start)
        places = _places(saved, applied.path)
        return points.difference(start, {each: saved[each] for each in saved.keys() - places} | _present(places))


def restore(
    session: Session,
    name: str,
    commit: str,
    folder: Path | None = None,
    vet: Callable[[Mapping[Path, bytes]], None] = lambda _: None,
) -> Restored:
    """Write a save-point's manifest and plugins back over today's, which are saved first; or all of it to a folder."""
    site = session.known(name)
    points, applied = SavePoints.of(site.drive), site.drive.applied()
    point = points.find(commit)
    saved = points.contents(point.commit)
    if folder:
        outputs.must_spoil_no_bundle(folder)
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise InvalidInput(f"{folder}: already exists; name a new folder")
        return Restored(written=_write({folder / each: data for each, data in saved.items()}))
    if applied is None or not applied.path.parent.is_dir():
        raise InvalidInput(f"the folder of the manifest of {name} is gone; give -o, and a new folder")
    plugins = Outcome.model_validate_json(saved[OUTCOME]).plugins
    places = _places(saved, applied.path)
    present = _present(places)
    changed = {place: saved[each] for each, place in places.items() if present.get(each) != saved[each]}
    if not changed:
        return Restored(written=())
    vet(changed)
    bare = Outcome(plugins=plugins).model_dump_json(indent=2).encode()
    earlier = points.make(present | {OUTCOME: bare}, f"As it was before {point.commit[:12]} was restored", site.by)
    site.record(f"restore save-point {point.commit[:12]}", f"the files as they were are in {earlier.commit[:12]}")
    return Restored(written=_write(changed), earlier=earlier.commit)


def _own(session: Session, site: Site) -> Desired:
    want = session.desired_for(site)
    if want.bundle:
        raise InvalidInput(f"{site.name} was imported, and its save-points are in {want.bundle.copy}; clone them there")
    return want


def _places(saved: Mapping[str, bytes], manifest: Path) -> dict[str, Path]:
    """Where the user has each of a save-point's files that is theirs."""
    plugins = Outcome.model_validate_json(saved[OUTCOME]).plugins
    return {each: place for each in saved if (place := _place_of(each, manifest.resolve(), plugins))}


def _present(places: Mapping[str, Path]) -> dict[str, bytes]:
    return {each: place.read_bytes() for each, place in places.items() if place.is_file()}


def _place_of(name: str, manifest: Path, plugins: Mapping[str, str]) -> Path | None:
    match name.split("/", 2):
        case ["plugins", id, inside]:
            return (manifest.parent / plugins[id] / inside).resolve()
    return manifest if name == MANIFEST else None


def _write(contents: Mapping[Path, bytes]) -> tuple[Path, ...]:
    for path, data in contents.items():
        files.replace(path, data)
    return tuple(contents)
