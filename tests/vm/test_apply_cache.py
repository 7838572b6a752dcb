"""A converged apply is answered from the cache, and no drift of any kind gets past that."""

import json
import os
import signal

import pytest

from reconciler import files
from reconciler.deadline import Deadline
from tests.reads import unrecorded_reads
from tests.studio import kinds


def is_from_the_cache(studio, *command):
    studio.env["PYTHONPROFILEIMPORTTIME"] = "1"
    said = studio.run(*command, "--json")
    del studio.env["PYTHONPROFILEIMPORTTIME"]
    assert json.loads(said.stdout)["artworks"][0]["state"] == "converged"
    return "pydantic" not in said.stderr


def settle(studio, manifest):
    assert any(is_from_the_cache(studio, "apply", manifest) for _ in Deadline(60).tries(0.5))


def leaves_the_answer(studio, applying, *commands):
    """The cache gives way to the engine when a guest takes two seconds to answer, as one on a busy host may."""
    for _ in Deadline(60).tries(0.5):
        files.remove(studio.session.home.cache / "converged")
        if not is_from_the_cache(studio, *applying) and all(is_from_the_cache(studio, *each) for each in commands):
            return True
    return False


def test_an_apply_leaves_the_answer_for_the_next_apply_plan_and_status(studio, bench):
    manifest = bench("while true; do date; sleep 0.1; done", {"process": "run.sh"})
    slow = studio.apply(manifest)
    commands = [("apply", manifest), ("--log-json", "apply", "-j2", manifest), ("plan", "--check", manifest)]
    commands += [("status", "bench"), ("--home", studio.home, "status", "bench")]
    assert leaves_the_answer(studio, ("apply", manifest), *commands)
    assert studio.apply(manifest, "--junit", "junit.xml") | {"seconds": 0} == slow | {
        "actions": [],
        "changes": [],
        "seconds": 0,
    }
    assert 'name="bench"' in (studio.folder / "junit.xml").read_text()
    assert unrecorded_reads(studio, manifest) == []
    assert studio.report("plan", "--rebuild", manifest)["actions"]
    for mistake in (("--jobs", "0"), ("--up",), ("--check",), ("--selector", "a=b")):
        studio.run("apply", manifest, *mistake, expect=2)
    selected = ("apply", manifest, "--selector", "!a", "--shard", "1/1", "--upgrade")
    assert not is_from_the_cache(studio, *selected) and leaves_the_answer(studio, selected, selected)
    studio.run("suspend", "bench")
    assert studio.report("status", "bench", expect=1)["state"] == "suspended"
    studio.run("resume", "bench")


@pytest.mark.full
def test_whatever_changes_the_engine_is_asked_again(studio, pond, virsh):
    studio.write("v1/a.txt", "1"), studio.write("v2/a.txt", "2")
    (link := studio.folder / "current").symlink_to("v1")
    manifest, context = pond(artwork={"source": "current"}), studio.session.context("pond")
    slow = studio.apply(manifest)
    settle(studio, manifest)
    quick = studio.apply(manifest)
    assert quick == slow | {"actions": [], "seconds": quick["seconds"]}

    def ready():
        return next(each for each in virsh("pond").listAllSnapshots() if each.getName().startswith("ready"))

    drifts = [
        (lambda: virsh("pond").suspend(), "unpause"),
        (lambda: (link.unlink(), link.symlink_to("v2")), "intake"),
        (lambda: next(context.drive.path.glob("artwork/*/interference.img")).unlink(), "intake"),
        (lambda: studio.write("v2/__pycache__/a.pyc", "1"), "intake"),
        (lambda: studio.write("v2/__pycache__/a.pyc", "2"), "intake"),
        (lambda: ready().delete(), "snapshot"),
        (lambda: os.kill(int(context.gateway.lock.read_text()), signal.SIGKILL), "start-gateway"),
    ]
    for drift, cure in drifts:
        settle(studio, manifest)
        drift()
        assert cure in kinds(studio.apply(manifest), ignore=())


def test_a_work_that_has_died_is_not_called_converged(studio, bench):
    manifest = bench("sleep 1000; exec tail -f /dev/null")
    studio.apply(manifest)
    settle(studio, manifest)
    context = studio.session.context("bench")
    agent = context.agent(context.domain.running_build().blueprint)
    agent.tell("kill", pid=next(each.pid for each in agent.processes() if each.argv == ("sleep", "1000")))
    assert kinds(studio.apply(manifest)) == ["revert", "gate"]
