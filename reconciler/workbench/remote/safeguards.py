"""Stops an agent from undoing what a person has protected, suspended, signed off or asked of a work.

No operation is singled out. An artwork is checked when any code reaches for it, a plan by what its actions would
discard, and an edit by what it would loosen.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reconciler.catalog.shelves import BUILT_IN
from reconciler.document.fields import fence
from reconciler.document.reader import Document, value_at
from reconciler.document.validation import Problems, check
from reconciler.drive.facts import Ready
from reconciler.drive.ledger import AGENT, Ledger
from reconciler.engine.actions import Action, FreezeByHand
from reconciler.engine.context import Vet
from reconciler.engine.state import Desired, Observed
from reconciler.engine.survey import desire
from reconciler.errors import InvalidInput
from reconciler.machine.values import Snapshot
from reconciler.manifest.loosening import loosened
from reconciler.manifest.models import AUTO, Manifest
from reconciler.manifest.selection import EVERYTHING
from reconciler.manifest.spec import Spec
from reconciler.manifest.treatments import Expansion
from reconciler.workbench.autopsies import check_the_entry
from reconciler.workbench.remote.caller import Caller, Forbidden
from reconciler.workbench.remote.index import index


def guarded(caller: Caller, *, changes_things: bool) -> Caller:
    """The caller for one call. An agent gets a session that checks each artwork and each plan that it comes to."""
    if not caller.is_agent:
        return caller
    existing = {*caller.session.names(), *index(caller.session.home, caller.folder).artworks}

    @cache  # once, since the call itself may go on to change what is checked
    def check(name: str) -> None:
        if name in existing:
            caller.listing(name)
            if changes_things:
                _leave_to_people(caller, name)

    vet: Vet = partial(_vet_plan, caller) if changes_things else lambda *_: None
    return replace(caller, session=replace(caller.session, check_artwork=check, vet=vet))


def keep_the_snapshot(caller: Caller, ledger: Ledger, name: str) -> None:
    if ledger.is_vouched_for:
        caller.require("safeguards", f"the snapshot of {name} was signed off or finished by hand")


def _leave_to_people(caller: Caller, name: str) -> None:
    drive = caller.session.context(name).drive
    applied, ledger = drive.applied(), drive.journal.ledger()
    if _is_on(caller.listing(name).value_at("protect")) or (applied and applied.manifest.get("protect")):
        caller.require("safeguards", f"{name} is protected")
    if ledger.suspension and not ledger.is_suspended_by(f"{AGENT} "):
        caller.require("safeguards", f"{name} is {ledger.suspension}")


def _vet_plan(caller: Caller, plan: Sequence[Action], want: Desired | None, have: Observed) -> None:
    if any(action.ends_the_ready_snapshot for action in plan):
        keep_the_snapshot(caller, have.ledger, want.name if want else "this artwork")
    is_by_hand = any(isinstance(action, FreezeByHand) for action in plan)
    if is_by_hand and not (want and want.gate and want.gate.signoff != "none"):
        caller.require("safeguards", "hand work that no person signs off would count as proven")


def vet(caller: Caller, name: str, earlier: Document, later: Document) -> None:
    """Raise unless `later` is a sound manifest of this artwork, and one that this caller may put in place."""
    if value_at(later.data, "name") != name:
        raise InvalidInput(f'{later.place(("name",))}: name must stay "{name}", which its drive and its VM go by')
    if not caller.is_agent:
        desire(caller.session.context(name), spec := _join(caller, later))
        is_new = value_at(earlier.data, "artwork", "entry") != value_at(later.data, "artwork", "entry")
        if is_new and spec.is_pending and (problem := check_the_entry(caller.session, _written(spec).artwork)):
            raise InvalidInput(f"{later.place(('artwork', 'entry'))}: {problem}")
        return
    context = caller.session.context(name)
    _keep_safeguards(caller, earlier.data, later.data)
    paths, before = set[Path](), None
    with _fenced(paths.add), suppress(InvalidInput, Problems):  # what a person has named stays allowed
        check(Manifest, earlier.data, earlier.path.parent)
        before = _join(caller, earlier)
    with _fenced(lambda path: path in paths or _is_built_in(path) or caller.confined_whole(path)):
        after = _join(caller, later)
        for folder in sorted(_plugins(after) - (_plugins(before) if before else set())):
            caller.require("plugins", f"{folder} is code that would run on the host")
        if not (before and _has_same_routes(before, after)):
            for address in sorted(_live_servers(caller, after) - (_live_servers(caller, before) if before else set())):
                caller.require("live", f"the host would call {address}")
        want = desire(context, after)
    _keep_what_is_asked(caller, _asked(caller, earlier, before, after), _asked(caller, later, after, before))
    ledger = context.drive.journal.ledger()
    if ledger.ready and not _leaves_standing(want, ledger.ready):
        keep_the_snapshot(caller, ledger, name)


def _leaves_standing(want: Desired, ready: Ready) -> bool:
    """A watcher takes up an edit as if a person had made it, so it is the edit that must be stopped."""
    is_same = (want.run_key, want.expectations) == (ready.run.key, ready.expectations or want.expectations)
    return is_same and Snapshot.title_of(ready.name) == want.spec.manifest.snapshot


def _asked(caller: Caller, document: Document, spec: Spec | None, other: Spec | None) -> Manifest:
    """The gate and the visitor data: as a player has completed them if both sides can say so, or else as written."""
    if spec and other and not (spec.is_pending or other.is_pending):
        return spec.manifest
    parts = {"gate": value_at(document.data, "gate"), "artwork": {"keep": value_at(document.data, "artwork", "keep")}}
    try:
        return check(Manifest, {"version": 1, "name": "any", "base": AUTO} | parts, document.path.parent)
    except Problems:
        caller.require("safeguards", "its gate or its artwork.keep cannot be read, so an edit cannot be judged")
        return Manifest(version=1, name="any", base=AUTO)


def _keep_what_is_asked(caller: Caller, before: Manifest, after: Manifest) -> None:
    if fields := loosened(before.gate, after.gate):
        caller.require("safeguards", f"the edit would ask less of the work, in {', '.join(fields)}")
    if dropped := set(before.artwork.keep) - set(after.artwork.keep):
        caller.require("safeguards", f"the edit would stop keeping the visitor data in {', '.join(sorted(dropped))}")


def _keep_safeguards(caller: Caller, before: Any, after: Any) -> None:
    if value_at(before, "bundle") != value_at(after, "bundle"):
        raise Forbidden("an agent cannot edit `bundle`; use `bundle_import`, or ask a person")
    if value_at(before, "machine", "devices") != value_at(after, "machine", "devices"):
        caller.require("live", "machine.devices gives the guest devices and sockets of the host")
    was, now = (value_at(each, "gate", "signoff") not in (None, "none") for each in (before, after))
    if was and not now:
        caller.require("safeguards", "the edit would remove the need for a person's sign-off")
    dangers = {"override_licence": "override the golden's licence", "with_ca_key": "pass the gateway's key on"}
    for key, danger in dangers.items():
        stood = _is_on(value_at(before, "promote", key)) and value_at(before, "base") == value_at(after, "base")
        if _is_on(value_at(after, "promote", key)) and not stood:
            caller.require("safeguards", f"the edit would {danger}")


def _has_same_routes(before: Spec, after: Spec) -> bool:
    one, other = _written(before), _written(after)
    return (one.base, one.techniques) == (other.base, other.techniques)


def _live_servers(caller: Caller, spec: Spec) -> set[str]:
    """A spec has no routes while its work is still to be unpacked, so they are worked out here."""
    manifest = spec.acquisition.completed if spec.acquisition else spec.manifest
    if not manifest.techniques:
        return set()
    if manifest.base == AUTO:
        raise Forbidden("techniques cannot be checked while the base is still `auto`; apply first, or name a golden")
    expansion = Expansion(
        manifest, spec.catalog.goldens.get(manifest.base), spec.path.parent, spec.catalog, caller.session.home.digests
    )
    for use in manifest.techniques:
        expansion.add_technique(use, ())
    routes = (route for treatment in expansion.treatments for route in treatment.routes)
    return {route.live_server for route in routes if route.live_server}


def _plugins(spec: Spec) -> set[Path]:
    return set(_written(spec).plugins)


def _written(spec: Spec) -> Manifest:
    return spec.acquisition.written if spec.acquisition else spec.manifest


def _join(caller: Caller, document: Document) -> Spec:
    return caller.session.loader(EVERYTHING).join(document)


def _is_built_in(path: Path) -> bool:
    return any(path.is_relative_to(BUILT_IN.resolve() / kind) for kind in ("goldens", "techniques", "tools", "players"))


@contextmanager
def _fenced(inspect: Callable[[Path], object]) -> Iterator[None]:
    token = fence.set(inspect)
    try:
        yield
    finally:
        fence.reset(token)


def _is_on(written: Any) -> bool:
    """What is neither yes nor no may have been meant as yes."""
    with suppress(ValidationError):
        return written is not None and TypeAdapter(bool).validate_python(written)
    return True
