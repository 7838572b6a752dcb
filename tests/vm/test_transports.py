"""The three ways to a real guest's agent."""

import os
import signal
import socket
from contextlib import ExitStack, contextmanager

import pytest

from reconciler.deadline import Deadline
from tests.studio import kinds


def answering(studio, name):
    return [each["transport"] for each in studio.json("net", "transports", name)["transports"] if each["seconds"]]


def agent_of(studio, name):
    context = studio.session.context(name)
    return context.agent(context.domain.running_build().blueprint)


@contextmanager
def wedged_lanes(studio, name):
    """QEMU serves one client a lane, and leaves the others waiting."""
    with ExitStack() as stack:
        for lane in agent_of(studio, name).line.lanes:
            stack.enter_context(socket.socket(socket.AF_UNIX)).connect(str(lane))
        yield


@pytest.mark.full
def test_a_wedged_channel_is_no_dead_guest_and_calls_fail_over_and_back(studio, bench):
    manifest = bench()
    studio.apply(manifest)
    assert answering(studio, "bench") == ["virtio-serial", "tcp"]
    agent = agent_of(studio, "bench")
    with wedged_lanes(studio, "bench"):
        assert studio.apply(manifest)["actions"] == []
        agent.tell("shell", command="echo once >> /tmp/count; sleep 6")
        assert agent.line.ways()[0].transport == "tcp"
    assert studio.pull("bench", "/tmp/count") == "once\n", "it was sent by a second way too, and ran once"
    assert any(agent.line.ways()[0].transport == "virtio-serial" for _ in Deadline(60).tries(0.2))
    assert answering(studio, "bench") == ["virtio-serial", "tcp"]


@pytest.mark.full
def test_the_agent_listens_only_on_the_control_card(studio, bench):
    studio.apply(bench())
    listening = [line.split()[3] for line in studio.shell("bench", "busybox netstat -ltn").splitlines()[2:]]
    assert listening == ["10.0.3.15:9009"]
    studio.shell("bench", "busybox nc -w 5 10.0.3.2 80 </dev/null", expect=1)
    assert "10.0.3." not in studio.run("net", "log", "bench").stdout


@pytest.mark.full
def test_a_guest_is_built_and_healed_over_tcp_and_can_be_polled(studio, linux_golden):
    studio.write("work/run.sh", "exec sleep 1000")
    fields = {"artwork": {"source": "work", "entry": "run.sh"}, "gate": {"process": "sleep", "holds": 1}}
    manifest = studio.manifest("far", machine={"transports": ["tcp", "poll"]}, **fields)
    assert studio.apply(manifest)["gate"]["promotable"]
    assert answering(studio, "far") == ["tcp", "poll"]

    context = studio.session.context("far")
    context.domain.power_off()
    assert kinds(studio.apply(manifest)) == ["revert", "gate"]
    os.kill(int(context.gateway.lock.read_text()), signal.SIGKILL)
    assert kinds(studio.apply(manifest), ignore=()) == ["start-gateway", "gate"]
    assert any(answering(studio, "far") == ["tcp", "poll"] for _ in Deadline(60).tries(0.5))

    context.gateway.tcp.unlink()
    assert studio.shell("far", "echo polled") == "polled\n"
