"""What the acts must not lose, in states that are hard to bring about in a real guest. The drive is real."""

from unittest.mock import Mock

import pytest

from reconciler import files
from reconciler.drive import facts
from reconciler.drive.kept import Item
from reconciler.engine import actions
from reconciler.engine.acts import building, keeping, power, saving, switching
from reconciler.engine.site import Site
from reconciler.errors import HostError
from reconciler.machine import overlays
from reconciler.machine.domain import Domain
from reconciler.network.control import Gateway


@pytest.fixture
def site(studio, monkeypatch):
    monkeypatch.setattr(Site, "agent", Mock())
    site = studio.session.site("work")
    site.drive.path.mkdir(parents=True)
    return site


def test_hand_work_is_still_known_of_when_its_saved_memory_will_not_load(site, world, monkeypatch):
    world.off().machine(power="saved").seen(started_by_hand=True)
    monkeypatch.setattr(switching, "observe_machine", lambda _: world.have, raising=False)
    monkeypatch.setattr(Domain, "unpause", Mock(side_effect=HostError("no")))
    switching.wake(site)
    assert site.drive.journal.ledger().position.touched


def keep_folder(site, path):
    with site.drive.kept.adding(["/a"], "") as (earlier, new):
        new.share(earlier, path, Item(kind="folder", modified=0, mode=0o755))


@pytest.mark.parametrize(("is_new_version", "put_back"), [(True, "/a/earlier"), (False, "/a/later")])
def test_only_a_new_version_that_fails_has_its_data_set_aside(site, world, monkeypatch, is_new_version, put_back):
    failed = facts.Failed(run_key="new" if is_new_version else world.run.key, problem="", evidence=1, suggestions=())
    world.record(facts.Keeping(paths=("/a",)), facts.Unsettled(), failed)
    keep_folder(site, "/a/earlier")
    monkeypatch.setattr(keeping, "collect", lambda *_: keep_folder(site, "/a/later"))
    keeping.collect_unless_spoilt(site, world.have, "")
    assert list(site.drive.kept.data(site.drive.kept.newest()).items) == [put_back]


@pytest.mark.parametrize("has_disk", [True, False])
def test_a_damaged_overlay_with_visitor_data_in_it_is_rescued(site, world, monkeypatch, has_disk):
    world.record(facts.Keeping(paths=("/a",))).off().seen(overlays=(), with_disk=frozenset([1] if has_disk else []))
    monkeypatch.setattr(saving, "save_rescue", rescue := Mock())
    keeping.collect(site, world.have, "")
    assert rescue.called == has_disk


def test_a_run_is_held_against_the_screen_before_the_first_launch_however_many_stood_between(site, world):
    frozen = facts.Run(id="second", key=world.run.key, stands_for="first")
    files.write_text(site.drive.before_launch(frozen), "the bare desktop")
    run = building.start_again(site, world.want, world.have, frozen, stands_for=frozen.id)
    assert site.drive.before_launch(run).read_text() == "the bare desktop"


def test_a_cold_boot_kills_nothing_by_a_process_id_from_before_it(site, world, monkeypatch):
    adopted = world.run.model_copy(update={"adopted": 412})
    world.record(facts.Frozen(ready=world.ready.model_copy(update={"run": adopted})))
    monkeypatch.setattr(power, "boot_from_disks", lambda *_: world.have)
    agent, [overlay] = site.agent(world.want.blueprint), world.have.overlays
    agent.status_of_process.return_value.processes = [Mock(pid=412)]
    power.cold_boot(actions.ColdBoot(overlay.build, overlay.snapshots[-1], reason=""), site, world.want, world.have)
    assert [call.args[0] for call in agent.tell.call_args_list] == ["forget_run"]


def test_a_build_that_has_lost_its_record_keeps_what_was_written_to_its_media(site):
    for path in (site.folder.build(1) / "abc.1234.qcow2", site.folder.discs / "abc.img", site.folder.discs / "def.img"):
        files.write_text(path, "")
    assert [path.name for path in overlays.unused_files(site.folder, set(), {})] == ["def.img"]


@pytest.mark.parametrize("gateway", ["running", None])
def test_a_sweep_leaves_an_upload_that_may_be_under_way(site, monkeypatch, gateway):
    monkeypatch.setattr(Gateway, "key", lambda _: gateway)
    upload, picture = (site.drive.path / "work" / folder / f"{files.PARTIAL}1" for folder in ("uploads", "before"))
    for path in (upload, picture):
        files.write_text(path, "")
    site.sweep()
    assert (upload.exists(), picture.exists()) == (gateway is not None, False)
