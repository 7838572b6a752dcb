"""The watcher's parts that need no guest."""

import json
import queue
import re
import subprocess
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from reconciler.daemon import cleanup, endpoint, visit, webhook
from reconciler.daemon.board import Board
from reconciler.daemon.collection import Collection
from reconciler.drive import facts
from reconciler.drive.folder import Applied
from reconciler.engine.actions import Intake
from reconciler.engine.execute import inputs
from reconciler.engine.resolve import last_good
from reconciler.manifest.models import About
from reconciler.manifest.selection import EVERYTHING, Selection
from reconciler.workbench.reports import ActionReport, ArtworkReport
from tests.studio import ROOT


def report(state, *problems):
    return ArtworkReport(name="work", state=state, domain="d", drive=Path("/d"), problems=problems)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["nowhere"], "is not a folder"),
        ([], "give either a folder"),
        ([".", "--branch", "main"], "give either a folder"),
        (["--git", "a.git", "--path", "../b"], "must be a folder in the repository"),
        ([".", "--interval", "soon"], "--interval must be a length of time"),
        ([".", "--backoff", "0"], "--backoff must be at least"),
        ([".", "--listen", "192.0.2.1:80"], "is not on loopback"),
        ([".", "--listen", "99999"], "must be a port"),
        ([".", "--webhook", "file:///etc/passwd"], "must be an http or https URL"),
    ],
)
def test_bad_options_are_refused_before_anything_starts(studio, options, complaint):
    assert complaint in studio.run("watch", *options, expect=2).stderr and not studio.home.exists()


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"base": "bare-pc", "artwork": {"keep": "/a"}}, "needs an agent"),
        ({"artwork": {"keep": "/"}}, "holds the work itself"),
        ({"artwork": {"keep": "."}}, "holds the work itself"),
        ({"artwork": {"keep": "/var/*.db"}}, 'no "*"'),
    ],
)
def test_what_cannot_be_kept_is_invalid(studio, fields, complaint):
    [problem] = studio.problems(studio.manifest(**fields))
    assert complaint in problem


def test_kept_data_and_protection_enter_no_key(studio):
    plain, keeping = (studio.want(studio.manifest(**f)) for f in ({}, {"artwork": {"keep": "data"}, "protect": True}))
    assert (keeping.chain, keeping.run_key, keeping.keep) == (plain.chain, plain.run_key, ("/opt/work/data",))


def test_one_broken_manifest_holds_up_no_other_and_twins_hold_up_each_other(studio):
    for name in ("good", "twin"):
        studio.manifest(name, "bare-pc")
    studio.write("copy.yaml", (studio.folder / "twin.yaml").read_text())
    studio.write("bad.yaml", "name: [")
    collection = Collection.read(studio.session, studio.folder, EVERYTHING)
    assert list(collection.artworks) == ["good"]
    assert sorted(path.name for path in collection.broken) == ["bad.yaml", "copy.yaml", "twin.yaml"]


def test_a_selector_that_matches_nothing_is_a_problem_and_an_empty_shard_is_not(studio):
    studio.manifest("interference", "bare-pc", labels={"room": "east"})
    misspelt, empty = (
        Collection.read(studio.session, studio.folder, Selection.parse(*each))
        for each in (("room=eats", None), ("room=east", "2/3"))
    )
    assert "matches no manifest" in misspelt.broken[studio.folder][0] and not (empty.broken or empty.artworks)


def test_a_work_whose_labels_stop_matching_is_warned_of_and_never_pruned(studio):
    for name, room in (("rain", "eats"), ("snow", "east")):
        applied = Applied(
            path=studio.manifest(name, "bare-pc", labels={"room": room}), manifest={"labels": {"room": "east"}}
        )
        studio.session.context(name).drive.record(applied, About())
        studio.session.context(name).folder.path.mkdir(parents=True)
    found = Collection.read(studio.session, studio.folder, Selection.parse("room=east", None)).artworks
    assert {name: each.removal for name, each in found.items()} == {"rain": "relabelled", "snow": None}


def test_a_work_is_found_by_the_path_of_a_manifest_that_no_longer_loads(studio):
    studio.session.context("rain").drive.record(Applied(path=(manifest := studio.write("a.yaml", "abuot: ["))), About())
    assert studio.session.name_in(manifest) == "rain"
    manifest.write_text("version: 1\nname: snow\nbase: bare-pc\n")
    assert studio.session.name_in(manifest) == "snow"


@pytest.mark.parametrize(("names", "removal"), [("a", "certain"), ("ab", None)])
def test_an_empty_folder_is_a_problem_and_no_reason_to_prune_a_whole_gallery(studio, names, removal):
    (share := studio.folder / "share").mkdir()
    for context in map(studio.session.context, names):
        context.drive.record(Applied(path=share / f"{context.name}.yaml"), About())
        context.folder.path.mkdir(parents=True)
    found = Collection.read(studio.session, share, EVERYTHING)
    assert share in found.broken and {each.removal for each in found.artworks.values()} == {removal}


@pytest.mark.parametrize("meanwhile", ["nothing", "applied from elsewhere", "put back", "put back broken"])
def test_a_machine_is_pruned_only_if_its_manifest_is_still_gone_when_the_time_comes(studio, monkeypatch, meanwhile):
    pruned, context = [], studio.session.context("work")
    monkeypatch.setattr(visit, "GRACE", 0)
    monkeypatch.setattr(visit, "run_once", lambda context, have, plan: pruned.extend(plan))
    context.drive.record(Applied(path=studio.folder / "work.yaml"), About())
    context.folder.path.mkdir(parents=True)
    artwork = Collection.read(studio.session, studio.folder, EVERYTHING).artworks["work"]
    match meanwhile:
        case "applied from elsewhere":
            context.drive.record(Applied(path=studio.folder / "west/work.yaml"), About())
        case "put back":
            studio.manifest(base="bare-pc")
        case "put back broken":
            studio.write("work.yaml", "name: [")
    routine = visit.Routine(prune=True)
    visit.Visits(studio.session, artwork, routine, visit.Turns(1), Board()).visit(threading.Event())
    assert len(pruned) == (meanwhile == "nothing")


@pytest.mark.parametrize("manifest", sorted(ROOT.glob("manifests/*.yaml")), ids=lambda path: path.stem)
def test_the_last_good_version_comes_back_from_the_drive_as_it_went_in(studio, manifest):
    want = studio.want(manifest)
    context = studio.session.context(want.name)
    context.drive.path.mkdir(parents=True)
    for stored in want.sources.values():
        inputs.take_in(Intake(stored, reason=""), context, want, None)
    last_good.store(context, want, "ready-1-1")
    ready = facts.Ready(name="ready-1-1", build=1, run=facts.Run(id="r", key=want.run_key), expectations=None)
    context.record("snapshot", "", facts.Frozen(ready=ready))
    back = last_good.recall(context, None)
    assert (back.chain, back.revision, back.gateway, back.cd) == (want.chain, want.revision, want.gateway, want.cd)


def test_only_the_watchers_own_old_evidence_is_dropped(studio):
    context = studio.session.context("work")
    for number in range(1, 31):
        context.drive.new_evidence()
        (context.drive.evidence(number) / "evidence.json").write_text(json.dumps({"unattended": number != 2}))
    ready = facts.Ready(name="r", build=1, run=facts.Run(id="r", key="k"), expectations="e", evidence=3)
    context.record("snapshot", "", facts.Frozen(ready=ready))
    cleanup.tidy(context)
    assert sorted(int(path.name) for path in context.drive.path.glob("evidence/*")) == [2, 3, *range(11, 31)]


def test_the_news_of_a_touched_machine_gives_its_ailment_and_not_its_rescue():
    planned = {"rescue": "it was touched by hand", "relaunch": "the picture is not moving"}
    actions = [ActionReport(kind=k, subject="", reason=why, discards=None, changes=()) for k, why in planned.items()]
    assert report("drifted").model_copy(update={"actions": actions}).why == ("the picture is not moving",)


def test_health_is_good_only_once_every_artwork_is_known_to_be_well():
    board = Board()
    url = endpoint.serve(board, "0")

    def status(path, **headers):
        try:
            return urllib.request.urlopen(urllib.request.Request(url + path, headers=headers)).status
        except urllib.error.HTTPError as error:
            return error.code

    board.read({}, {"work"})
    seen = [status("/health")]
    for state in ("converged", "failed", "suspended"):
        board.reported(report(state))
        seen.append(status("/health"))
    for problem in ("the folder is too deep", None):
        board.saved("work", problem)
        seen.append(status("/health"))
    assert seen == [503, 200, 503, 200, 503, 200]
    assert (status("/metrics"), status("/metrics", Host="elsewhere.example"), status("/x")) == (200, 403, 404)


def test_the_webhook_hears_each_change_of_state_once_and_in_order_even_if_it_is_down_at_first(monkeypatch):
    monkeypatch.setattr(webhook, "PAUSES", (0.01, 0.01))
    heard, answers = queue.Queue(), iter([500, 302])

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            news, status = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), next(answers, 204)
            if status == 204:
                heard.put((news["previous"], news["state"], news["text"]))
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        board, hook = Board(), webhook.Webhook(f"http://127.0.0.1:{server.server_port}/secret")
        board.listeners.append(hook)
        board.read({}, {"work"})
        for each in (report("converged"), report("converged"), report("failed", "no light")):
            board.reported(each)
        hook.finish(30)
        server.shutdown()
    assert list(heard.queue) == [
        (None, "converged", "work is converged"),
        ("converged", "failed", "work is failed\n- no light"),
    ]


def test_a_draft_that_does_not_load_takes_no_name_from_a_sound_manifest(studio):
    studio.manifest("pond", "bare-pc")
    draft = studio.write("draft.yaml", "{version: 1, name: pond, base: no-such-golden}")
    found = Collection.read(studio.session, studio.folder, EVERYTHING)
    assert list(found.broken) == [draft] and found.artworks["pond"].want


def test_low_disk_is_told_once_though_the_state_stays():
    board, told = Board(), []
    board.listeners.append(lambda report, _: told.append(report.warnings))
    board.read({}, {"work"})
    low = report("converged").model_copy(update={"low_disk": True, "warnings": ("little room",)})
    for each in (report("converged"), low, low):
        board.reported(each)
    assert told == [(), ("little room",)] and board.registry.get_sample_value("reconcile_low_disk") == 1


@pytest.mark.full
def test_the_alert_rules_are_sound_and_name_only_metrics_that_there_are():
    rules = ROOT / "examples/prometheus/alerts.yml"
    subprocess.run(["promtool", "check", "rules", rules], check=True)
    known = {each.name for each in Board().registry.collect()}
    assert {each.removesuffix("_total") for each in re.findall(r"reconcile_\w+", rules.read_text())} <= known


@pytest.mark.full
def test_the_units_are_sound(tmp_path):
    for unit in (ROOT / "examples/systemd").iterdir():  # their programs are elsewhere on this host
        (tmp_path / unit.name).write_text(re.sub(r"(?m)^(ExecStart=)\S+", r"\1/bin/true", unit.read_text()))
        checked = subprocess.run(["systemd-analyze", "verify", tmp_path / unit.name], capture_output=True, text=True)
        assert checked.returncode == 0 and unit.name not in checked.stderr, checked.stderr
