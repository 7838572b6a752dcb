"""Lists what an artwork has in store, with the checksum that was recorded for each thing."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reconciler import files, fixity
from reconciler.bundle import bag
from reconciler.drive import checksums, facts, originals
from reconciler.drive.folder import Rescue
from reconciler.engine.context import Context
from reconciler.engine.resolve import last_good
from reconciler.errors import Damaged, InvalidInput
from reconciler.golden.recipes import IMPORTED
from reconciler.golden.store import Built, Store
from reconciler.home import Home
from reconciler.machine import overlays
from reconciler.machine.snapshot_checksums import SnapshotChecksums
from reconciler.machine.values import Build, Snapshot, label_of

SHELVES = ("artwork", "helpers", "unpacked")


@dataclass(frozen=True)
class Held:
    """A file, and what its contents should be."""

    path: Path
    sha256: str | None
    """None, if it is a list of checksums that is itself missing or damaged."""


@dataclass(frozen=True)
class Link:
    path: Path
    target: str


@dataclass(frozen=True)
class ReadyMachine:
    build: Build
    snapshot: Snapshot
    folder: Path
    checksums: SnapshotChecksums


def files_of(context: Context) -> Iterator[Held]:
    yield from (each for each in _originals(context) if isinstance(each, Held))
    yield from _with_their_own_lists(context)
    yield from _bundles(context)
    yield from images(context)
    if snapshot := _ready_snapshot(context):
        read = {overlays.original_name(label_of(e)) if e.endswith(".qcow2") else e for e in snapshot.discs.values()}
        yield from (Held(context.folder.discs / name, name.split(".")[-2]) for name in sorted(read))


def links_of(context: Context) -> Iterator[Link]:
    return (each for each in _originals(context) if isinstance(each, Link))


def imported_goldens(home: Home) -> Iterator[Held]:
    """Whether or not any artwork uses them yet."""
    for sha256 in sorted({each.sha256 for _, each in image_records(home) if each.recipe == IMPORTED}):
        yield from (Held(path, sha256) for path in home.goldens.glob(f"{sha256}.*"))


def image_records(home: Home) -> Iterator[tuple[Path, Built]]:
    """Which image each golden or helper stands for."""
    for path in (*home.goldens.glob("*.json"), *home.tools.glob("*.json")):
        with suppress(Damaged):
            yield path, Built.stored_in(path)


def images(context: Context) -> Iterator[Held]:
    """The goldens and helpers in the home that it needs."""
    home, drive, applied = context.home, context.drive, context.drive.applied()
    builds = filter(None, (overlays.read_build(context.folder, number) for number in context.folder.numbers()))
    needed = {each.blueprint.golden for each in builds} | {each.golden for each in _readable_rescues(context)}
    stores = (Store.of_goldens(home), Store.of_parts(home), Store.of_tools(home))
    for sha256 in sorted(needed | {*(applied.built.values() if applied else ()), *drive.goldens_of_bundles()}):
        there = next((store.path(sha256) for store in stores if store.path(sha256).exists()), None)
        if there or sha256 in needed:
            yield Held(there or stores[0].path(sha256), sha256)


def ready_machine(context: Context) -> ReadyMachine | None:
    """Raises Damaged if the journal has a ready snapshot, and a record of it cannot be read."""
    if (ready := context.drive.journal.ledger().ready) is None:
        return None
    folder = context.folder.build(ready.build)
    try:
        build = Build.stored_in(folder / "build.json")
        snapshot = Snapshot.stored_in(overlays.record_of(folder, ready.name))
        return ReadyMachine(build, snapshot, folder, SnapshotChecksums.stored_in(context.drive.checksums(ready.name)))
    except FileNotFoundError as error:
        raise Damaged(f"{error.filename}: is missing") from None


def record_what_has_no_checksum(context: Context) -> int:
    """An earlier release recorded none for snapshots, rescues or evidence. Returns how many of those there were."""
    drive, ledger, snapshot = context.drive, context.drive.journal.ledger(), _ready_snapshot(context)
    if ledger.is_checksummed or drive.journal.is_lost:
        return 0
    unlisted = [each for each in _finished_folders(context) if not (each / checksums.LIST).exists()]
    for folder in unlisted:
        checksums.record(folder)
    count, ready = len(unlisted), ledger.ready
    if ready and not drive.checksums(ready.name).exists():
        try:
            found = snapshot and SnapshotChecksums.of(context.folder.build(ready.build), snapshot)
        except (Damaged, FileNotFoundError):
            found = None
        if found is None:  # which whoever asks for the snapshot is then told
            return count
        files.write_text(drive.checksums(ready.name), found.model_dump_json())
        count += 1
    context.record("all that is stored has checksums", "", facts.Checksummed())
    return count


def _finished_folders(context: Context) -> set[Path]:
    records = ("rescues/[0-9]*/rescue.json", "evidence/[0-9]*/evidence.json")
    return {each.parent for pattern in records for each in context.drive.path.glob(pattern)}


def _ready_snapshot(context: Context) -> Snapshot | None:
    """None, too, if its record cannot be read: `ready_machine` is what reports that."""
    ready = context.drive.journal.ledger().ready
    found = overlays.records(context.folder.build(ready.build)) if ready else []
    return next((each for each in found if ready and each.name == ready.name), None)


def _originals(context: Context) -> Iterator[Held | Link]:
    drive, ready = context.drive, context.drive.journal.ledger().ready
    needed = {drive.path / place for place in last_good.places(drive, ready.name)} if ready else set()
    there = {each.with_suffix("") for shelf in SHELVES for each in drive.path.glob(f"{shelf}/{originals.INVENTORY}")}
    there |= {each for shelf in SHELVES for each in drive.path.glob(f"{shelf}/{originals.INVENTORY[:-5]}")}
    for copy in sorted(there | needed):
        try:
            members = originals.version_in(copy.with_suffix(".json")).members
        except Damaged:
            members = None
        if members is None or not fixity.key(members).startswith(copy.name):
            yield Held(copy.with_suffix(".json"), None)
        else:
            yield from (Held(copy / each.path, each.content) for each in members if each.kind in ("file", "program"))
            yield from (Link(copy / each.path, each.content) for each in members if each.kind == "link")


def _with_their_own_lists(context: Context) -> Iterator[Held]:
    drive, ledger = context.drive, context.drive.journal.ledger()
    cited = {drive.evidence(each) for each in [ledger.ready and ledger.ready.evidence] if each}
    there = {
        each.parent for kind in ("rescues", "evidence") for each in drive.path.glob(f"{kind}/[0-9]*/{checksums.LIST}")
    }
    for folder in sorted(there | cited | _finished_folders(context) | set(map(drive.rescue, ledger.rescues))):
        try:
            yield from (Held(*each) for each in checksums.recorded(folder).items())
        except (Damaged, FileNotFoundError):
            yield Held(folder / checksums.LIST, None)


def _bundles(context: Context) -> Iterator[Held]:
    folders = (each for each in sorted(context.drive.path.glob("exhibition/[!.]*")) if "-set-aside-" not in each.name)
    for folder in filter(Path.is_dir, folders):
        try:
            tags = bag.listed(folder, bag.TAG_LIST)
            yield from (Held(folder / name, sha256) for name, sha256 in tags.items())
            if tags.get(bag.PAYLOAD_LIST) == bag.id_of(folder):  # or it would put the blame on files that are sound
                yield from (Held(folder / name, sha256) for name, sha256 in bag.listed(folder).items())
        except InvalidInput:
            yield Held(folder / (bag.TAG_LIST if (folder / bag.PAYLOAD_LIST).exists() else bag.PAYLOAD_LIST), None)


def _readable_rescues(context: Context) -> Iterator[Rescue]:
    for path in context.drive.path.glob("rescues/[0-9]*/rescue.json"):
        with suppress(Damaged):
            yield Rescue.stored_in(path)
