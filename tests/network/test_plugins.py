import json

import pytest

from reconciler.catalog.plugins import Claim
from reconciler.errors import NotConverged
from reconciler.plugins import Registry

CODE = """
import sys, time
from reconciler.plugins import Response

def setup(registry):
    def answer(request):
        if request.path == "/raise":
            raise KeyError("oops")
        while request.path == "/spin":
            pass
        if request.path == "/exit":
            sys.exit()
        if request.path == "/odd":
            return 7
        if request.path == "/both.txt":
            return Response("plugin", "text/plain", headers={"X": "a\\r\\nInjected: b"})
    registry.register_request_handler(answer)
"""


def plugin(studio, name="shim", code=CODE, **fields):
    studio.write(f"{name}/manifest.yaml", json.dumps({"id": name, "backend_host": "old.example", **fields}))
    studio.write(f"{name}/plugin.py", code)
    return name


def test_a_plugin_answers_first_then_the_archive_then_the_live_server(studio, wire, server):
    for name in ("both.txt", "archived.txt"):
        studio.write(f"site/{name}", "archive")
    live = server({f"/{name}.txt": (200, {}, b"live") for name in ("both", "archived", "new")})
    routes = (
        {"host": "old.example", "live": {"to": f"http://{live.address}"}},
        {"host": "*.example", "archive": {"files": "site"}},
    )
    gateway = wire(*routes, plugins=[plugin(studio)])
    assert [gateway.get(f"/{name}.txt")[2] for name in ("both", "archived", "new")] == [b"plugin", b"archive", b"live"]
    assert "\nInjected" not in gateway.get("/both.txt")[1]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/raise", "raised KeyError at plugin.py:7: 'oops'"),
        ("/spin", "did not answer within its timeout of 2 s"),
        ("/exit", "raised SystemExit"),
        ("/odd", "must return a Response or None, not int"),
    ],
)
def test_a_plugin_that_raises_or_hangs_fails_its_request_and_nothing_else(studio, wire, path, cause):
    gateway = wire(plugins=[plugin(studio, timeout=2)])
    assert gateway.get(path)[0] == 502
    assert gateway.calls[0].startswith("failed http") and cause in gateway.calls[0]
    assert gateway.get("/both.txt")[2] == b"plugin"


def test_a_claim_with_no_handler_stops_the_gateway_from_starting(studio, wire):
    with pytest.raises(NotConverged, match="register_udp_handler"):
        wire(plugins=[plugin(studio, claims=[{"host": "a", "ports": [1], "protocols": ["udp"]}])])


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ({}, {}, True),
        ({"host": "*.example"}, {}, True),
        ({"host": "b.example"}, {}, False),
        ({"paths": ["/a"]}, {"paths": ["/b"]}, False),
        ({"paths": ["/a"]}, {"paths": ["/a/b"]}, True),
        ({"methods": ["get"]}, {"methods": ["POST"]}, False),
        ({"ports": [80]}, {"ports": [81]}, False),
        ({"protocols": ["tcp"], "ports": [80]}, {"paths": ["/a"]}, True),
        ({"protocols": ["tcp"], "ports": [80]}, {"protocols": ["udp"], "ports": [80]}, False),
    ],
)
def test_claims_overlap_when_one_call_could_be_boths(one, other, expected):
    one, other = (Claim.model_validate({"host": "a.example"} | each) for each in (one, other))
    assert one.overlaps(other) == other.overlaps(one) == expected


def test_overlapping_claims_are_refused_by_plan(studio):
    manifest = studio.manifest(plugins=[plugin(studio, "one"), plugin(studio, "two")])
    assert "the plugins one and two both claim old.example" in studio.run("plan", manifest, expect=2).stderr


def test_a_new_plugin_passes_its_check_and_answers(studio, wire):
    studio.run("plugin", "new", "my-shim", "--host", "*.example")
    assert studio.json("plugin", "check", "my-shim")["offers"] == {"request": 1, "state": 1}
    assert not list(studio.folder.rglob("__pycache__"))
    gateway = wire(plugins=["my-shim"])
    assert gateway.get("/")[2] == b"Hello from my-shim\n"
    assert gateway.router.plugins[0].state() == {"counts": {"requests": 1}}

    studio.write("my-shim/plugin.py", "def setup(registry):\n    registry.register_handler(1)\n")
    assert "raised AttributeError at plugin.py:2" in studio.run("plugin", "check", "my-shim", expect=2).stderr


def test_the_contract_is_read_off_the_code(studio):
    types = json.loads(studio.run("plugin", "contract").stdout)["types"]
    assert set(types["Registry"]["methods"]) == {name for name in dir(Registry) if name.startswith("register_")}
    assert all(method["doc"] for each in types.values() for method in each["methods"].values())
    assert {"method", "path", "query", "headers", "body", "url"} <= types["Request"]["fields"].keys()


def test_a_raw_call_is_on_record_even_if_its_handler_fails_before_a_word(studio, wire):
    code = """
        def setup(registry):
            def serve(connection):
                connection.readline()
                raise ConnectionRefusedError
            registry.register_tcp_handler(serve)
    """
    claims = [{"host": "chat.example", "ports": [7], "protocols": ["tcp"]}]
    gateway = wire(plugins=[plugin(studio, code=code, claims=claims, backend_host=None)])
    gateway.say("hi\n", "chat.example", 7)
    assert [call.split()[0] for call in gateway.calls] == ["taken", "failed"]


def test_a_coroutine_is_refused_and_what_a_plugin_prints_is_no_result(studio):
    code = "print('hello')\nasync def a(r): pass\ndef setup(r): r.register_request_handler(a)"
    assert "not `async def`" in studio.json("plugin", "check", plugin(studio, code=code), expect=2)["problems"][0]
