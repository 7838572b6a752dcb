"""A real guest behind its gateway."""

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import textwrap
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from reconciler.deadline import Deadline
from tests.studio import ROOT, kinds
from tests.vm.conftest import AS_THE_BENCH

PLUGIN = """
def setup(registry):
    seen, busy = [], registry.data_folder / "busy"
    registry.register_udp_handler(lambda datagram: datagram.data.upper())
    registry.register_tcp_handler(lambda connection: (connection.send(b"hello"), connection.recv()))
    registry.register_state_provider("hooks", lambda: seen)
    registry.register_startup_hook(lambda: seen.append("startup"))
    registry.register_pre_restart_hook(lambda reason: seen.append("pre") or not busy.exists())
    registry.register_post_restart_hook(lambda: seen.append("post"))
    registry.register_shutdown_hook(lambda: (registry.data_folder / "stopped").touch())
"""
TELLING = """
def setup(registry):
    def note(text):
        with (registry.data_folder / "told").open("a") as file:
            print(text, file=file)
        return False
    registry.register_pre_restart_hook(note)
    registry.register_post_restart_hook(lambda: note("back"))
"""
TRY = """
import socket, urllib.request
def attempt(call):
    try:
        print(call())
    except OSError as error:
        print(type(error).__name__)
def get(url, data=None, **proxies):
    return urllib.request.build_opener(urllib.request.ProxyHandler(proxies or None)).open(url, data, 30).read().decode()
def udp(host, port):
    s = socket.socket(type=socket.SOCK_DGRAM); s.settimeout(20); s.connect((host, port)); s.send(b"ping")
    return s.recv(99).decode()
def tcp(host, port, patience=20):
    return socket.create_connection((host, port), patience).recv(99).decode()
"""


def attempts(studio, *calls):
    """What came of each Python expression, in the guest."""
    code = TRY + "".join(f"attempt(lambda: {call})\n" for call in calls)
    return studio.run("guest", "exec", "bench", "--", "python3", "-c", code).stdout.splitlines()


def gateway_process(studio, name):
    return int(studio.session.context(name).gateway.lock.read_text())


@pytest.fixture
def shim(studio):
    claims = [{"host": "chat.example", "ports": [7000], "protocols": ["tcp", "udp"]}]
    bring_up = {"prepare": [{"write": {"path": "/root/brought-up", "text": "yes"}}]}
    studio.write("shim/manifest.yaml", json.dumps({"id": "shim", "claims": claims, "bring_up": bring_up}))
    studio.write("shim/plugin.py", PLUGIN)
    studio.write("shim/web/index.html", "its page")
    return "shim"


@pytest.mark.full
def test_the_net_artwork_fails_with_its_three_causes_and_converges_with_their_techniques(studio, linux_golden):
    shutil.copytree(ROOT / "examples", studio.folder / "examples")
    whole = YAML(typ="safe").load(ROOT / "manifests/weather-choir.yaml") | AS_THE_BENCH
    bare = {key: value for key, value in whole.items() if key not in ("techniques", "plugins")}
    bare["gate"] = whole["gate"] | {"holds": 20}

    failed = studio.apply(studio.write("manifests/bare.yaml", json.dumps(bare)), expect=1)
    said = " / ".join(failed["gate"]["reasons"])
    assert all(cause in said for cause in ("'tkinter'", "http://weather.example.net/now.txt", "203.0.113.7:7000")), said
    assert {each["technique"] for each in failed["suggestions"]} == {each["use"] for each in whole["techniques"]}

    assert studio.apply(studio.write("manifests/bare.yaml", json.dumps(whole)))["gate"]["promotable"]
    assert {call["by"] for call in studio.json("net", "log", "bench")["calls"]} == {"archive", "plugin chat-shim"}
    assert studio.json("net", "log", "bench", "--misses")["calls"] == []
    assert studio.json("net", "log", "bench", "--misses", "--all")["calls"] != []


@pytest.mark.full
def test_any_name_address_and_port_is_taken_and_what_has_no_route_is_refused(studio, bench, shim):
    studio.write("site/index.html", "archived")
    techniques = [
        {"use": "dead-host-archive-replay", "with": {"host": "old.example", "archive": "site"}},
        {"use": "raw-socket-transparent-intercept", "with": {"host": "203.0.113.7", "same_as": "chat.example"}},
        {"use": "dead-on-purpose", "with": {"host": "nameless.example", "how": "no-such-name"}},
        {"use": "dead-on-purpose", "with": {"host": "198.51.100.9", "how": "silent"}},
    ]
    studio.apply(bench(techniques=techniques, plugins=[shim]))
    capture = studio.json("net", "capture", "start", "bench")["path"]
    expected = {
        "get('http://old.example/')": "archived",
        "get('https://old.example/')": "archived",
        "get('https://old.example/', ftp='unused')": "archived",
        "get('http://10.0.2.2/artwork/run.sh')": "exec sleep 1000",
        "get('http://10.0.2.2/uploads/note.txt', b'x' * 3000000).strip()": "Saved as note.txt.",
        "tcp('chat.example', 7000)": "hello",
        "tcp('203.0.113.7', 7000)": "hello",
        "udp('203.0.113.7', 7000)": "PING",
        "get('http://other.example/')": "HTTPError",
        "tcp('198.51.100.1', 6667)": "ConnectionRefusedError",
        "udp('198.51.100.1', 123)": "ConnectionRefusedError",
        "tcp('nameless.example', 80)": "gaierror",
        "tcp('198.51.100.9', 80, 2)": "TimeoutError",
    }
    assert dict(zip(expected, attempts(studio, *expected), strict=True)) == expected
    misses = [(call["kind"], call["host"]) for call in studio.json("net", "log", "bench", "--misses")["calls"]]
    assert misses == [("http", "other.example"), ("tcp", "198.51.100.1"), ("udp", "198.51.100.1")]
    assert (studio.home / "drives/bench/work/uploads/note.txt").stat().st_size == 3000000
    assert studio.pull("bench", "/root/brought-up") == "yes"
    assert studio.run("plugin", "page", "bench", "shim").stdout == "its page"

    studio.run("net", "capture", "stop", "bench")
    with Path(capture).open("rb") as frames:
        dump = subprocess.run(["tcpdump", "-nr", "-"], stdin=frames, capture_output=True, text=True, check=True).stdout
    assert "A? old.example" in dump and "203.0.113.7.7000 > 10.0.2.15" in dump


def test_a_guest_reaches_neither_the_hosts_loopback_nor_another_project(studio, bench, pond):
    other = [
        {"use": "raw-socket-transparent-intercept", "with": {"host": "203.0.113.7", "port": 7000, "reply": "theirs"}}
    ]
    studio.apply(pond(techniques=other))
    studio.apply(bench())
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        through_proxy = f"get('http://127.0.0.1:{port}/', http='10.0.2.2:3128')"
        calls = [f"tcp('{host}', {port})" for host in ("10.0.2.2", "127.0.0.1", "localhost.example")]
        results = attempts(studio, *calls, "tcp('203.0.113.7', 7000)", through_proxy)
        assert results == ["ConnectionRefusedError"] * 4 + ["HTTPError"]
        assert select.select([listener], [], [], 0)[0] == []
    assert studio.json("net", "log", "pond", "--all")["calls"] == []


@pytest.mark.full
def test_two_guests_with_one_address_never_meet(studio, bench):
    """The first gives its address up, and calls it. On any shared network the second would answer."""
    studio.write("serve/run.sh", "exec busybox nc -ll -p 4000 -e echo theirs")
    studio.apply(studio.manifest("other", artwork={"source": "serve", "entry": "run.sh"}, gate={"process": "busybox"}))
    studio.apply(bench())
    assert studio.shell("other", "busybox nc 10.0.2.15 4000") == "theirs\n"
    studio.shell("bench", "busybox ifconfig eth0 10.0.2.16")
    assert attempts(studio, "tcp('10.0.2.15', 4000, 5)") in (["OSError"], ["TimeoutError"])


@pytest.mark.full
def test_a_killed_gateway_is_mended_and_a_route_edit_relaunches_without_a_boot(studio, bench):
    script = "while :; do bash -c 'cat < /dev/tcp/203.0.113.7/7000' >> /root/heard; sleep 1; done"

    def manifest(reply, **network):
        route = {"host": "203.0.113.7", "port": 7000, "reply": reply}
        techniques = [{"use": "raw-socket-transparent-intercept", "with": route}]
        return bench(script, {"network": {"reached": "203.0.113.7:7000"} | network}, techniques=techniques)

    def hears(text):
        return any(studio.pull("bench", "/root/heard") == text for _ in Deadline(30).tries(0.2))

    studio.apply(manifest("a"))
    os.kill(gateway_process(studio, "bench"), signal.SIGKILL)
    planned = studio.report("plan", "--check", manifest("a"), expect=1)
    assert not planned["gate"]["promotable"]
    assert kinds(studio.apply(manifest("a")), ignore=()) == ["start-gateway", "gate"]
    assert hears("aa"), "the work learns that its connection is gone, and calls again"

    assert kinds(studio.apply(manifest("b")), ignore=()) == ["start-gateway", "revert", "launch", "gate", "snapshot"]
    studio.session.context("bench").domain.power_off()
    assert kinds(studio.apply(manifest("b"))) == ["revert", "gate"]
    assert hears("bb")
    assert "was called" in studio.apply(manifest("b", never_reached="203.0.113.7"), expect=1)["gate"]["reasons"][0]


@pytest.mark.full
def test_calls_of_an_earlier_run_do_not_count(studio, bench):
    route = [{"use": "raw-socket-transparent-intercept", "with": {"host": "a.example", "port": 1, "reply": "x"}}]
    calling = "busybox nc a.example 1; exec sleep 1000"
    studio.apply(bench(calling, {"network": {"reached": "*.example", "no_misses": True}}, techniques=route))
    quiet = bench(gate={"within": 1, "network": {"reached": "*.example"}}, techniques=route)
    assert studio.apply(quiet, expect=1)["gate"]["reasons"] == ["*.example was not reached: the work has not called it"]


@pytest.mark.full
def test_a_plugins_hooks_run_and_it_can_veto_a_heal(studio, pond, shim, virsh):
    studio.write("shim/manifest.yaml", "id: shim")
    manifest = pond(plugins=[shim])
    studio.apply(manifest)
    data = studio.home / "drives/pond/work/plugins/shim"
    (data / "busy").touch()
    virsh("pond").revertToSnapshot(virsh("pond").listAllSnapshots()[0], 4)  # by someone else, so it must be healed
    assert "has vetoed a restart" in studio.apply(manifest, expect=1)["problems"][0]

    (data / "busy").unlink()
    studio.apply(manifest)
    assert studio.json("plugin", "state", "pond")["plugins"] == {"shim": {"hooks": ["startup", "pre", "pre", "post"]}}
    studio.run("destroy", "pond", "--yes")
    assert (data / "stopped").exists() and studio.session.context("pond").gateway.key() is None


def test_a_plugin_is_told_of_a_reset_a_restored_rescue_and_a_destroy_and_cannot_veto_them(studio, pond):
    studio.write("told/manifest.yaml", "id: told")
    studio.write("told/plugin.py", TELLING)
    manifest = pond(plugins=["told"])
    studio.apply(manifest)
    studio.run("screen", "type", "pond", "a")
    for command in (("reset", "pond"), ("rescue", "restore", "pond"), ("rescue", "restore", "pond")):
        studio.run(*command)
    studio.run("destroy", "pond", "--yes")
    told = (studio.home / "drives/pond/work/plugins/told/told").read_text().splitlines()
    assert told == ["a reset was asked for", "back", "rescue 1 is being restored", "back", "its removal was asked for"]


@pytest.mark.full
def test_the_gateway_ends_with_a_machine_that_someone_else_stops(studio, pond, virsh):
    studio.apply(pond())
    virsh("pond").destroy()
    assert any(studio.session.context("pond").gateway.key() is None for _ in Deadline(60).tries(0.5))


def test_where_namespaces_are_forbidden_nothing_starts_and_doctor_names_the_fix(studio, pond):
    refusing = textwrap.dedent(f"""\
        #!/bin/sh
        case "$*" in *--net*) echo "unshare: Operation not permitted" >&2; exit 1;; esac
        exec {shutil.which("unshare")} "$@"
    """)
    studio.write("bin/unshare", refusing).chmod(0o755)
    studio.env["PATH"] = f"{studio.folder}/bin:{os.environ['PATH']}"
    assert "AppArmor" in studio.apply(pond(), expect=3)["problems"][0]
    assert studio.session.context("pond").domain.see() is None
    assert "AppArmor" in studio.run("doctor", expect=3).stdout
    assert "start-gateway" not in kinds(studio.apply(pond(machine={"network": "off"})), ignore=())
