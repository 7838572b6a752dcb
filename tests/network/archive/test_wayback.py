import gzip
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from warcio.archiveiterator import ArchiveIterator

from reconciler import deadline
from reconciler.errors import HostError, InvalidInput
from reconciler.network.archive import service as asking
from reconciler.network.archive.wayback import Wayback
from tests import pywb
from tests.network.archive.making import URL, chunked, digest, get, head, page, redirect, revisit

MEMENTO = "Memento-Datetime: Sun, 09 Sep 2001 01:46:40 GMT"


def reply(*headers, status=200, body=b""):
    return head(*headers, f"Content-Length: {len(body)}", status=status) + body


FOUND = reply(MEMENTO, body=b"found")


class Scripted(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.connections += 1
        while line := self.rfile.readline():
            self.server.asked.append(line.split()[1].decode())
            while self.rfile.readline().strip():
                pass
            self.wfile.write(self.server.replies.pop(0))
            if not self.server.keeps_alive:
                return


@pytest.fixture
def service():
    """Gives its `replies` in turn."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Scripted) as server:
        server.replies, server.asked, server.connections = [], [], 0
        server.keeps_alive, server.daemon_threads = False, True
        server.address = f"http://127.0.0.1:{server.server_address[1]}/web/"
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.shutdown()


@pytest.fixture
def waits(monkeypatch):
    """Time stands still, except that each pause is noted and skipped."""
    noted = []
    clock = SimpleNamespace(monotonic=lambda: sum(noted))
    monkeypatch.setattr(asking, "pause", noted.append)
    monkeypatch.setattr(asking, "time", clock)
    monkeypatch.setattr(deadline, "time", clock)
    return noted


@pytest.fixture
def replay(shelf, service, waits):
    return shelf.open(wayback=Wayback(service.address, shelf.folder / "store"))


def saved(shelf):
    return sorted((shelf.folder / "store").iterdir())


def test_what_the_service_gave_is_a_sound_warc_that_then_answers_offline(shelf, service, replay):
    service.replies = [FOUND]
    assert get(replay, f"{URL}a?b=c", "2001").body == get(replay, f"{URL}a?b=c", "2001").body == b"found"
    assert service.asked == [f"/web/20010101000000id_/{URL}a?b=c"]
    assert get(shelf.open(shelf.folder / "store"), f"{URL}a?b=c").body == b"found"
    with saved(shelf)[0].open("rb") as file:
        dates = [each.rec_headers["WARC-Date"] for each in ArchiveIterator(file, check_digests="raise")]
    assert dates == ["2001-09-09T01:46:40Z"]


def test_a_store_that_has_reached_its_budget_still_answers_and_takes_no_more(shelf, service, waits):
    service.replies = [FOUND]
    get(shelf.open(wayback=Wayback(service.address, shelf.folder / "store")))
    full = shelf.open(wayback=Wayback(service.address, shelf.folder / "store", budget=1))
    assert get(full).body == b"found"
    with pytest.raises(HostError, match=r"has reached its budget.*RECONCILE_CAPTURE_BUDGET"):
        get(full, f"{URL}another")
    assert len(service.asked) == len(saved(shelf)) == 1


def test_the_service_is_not_asked_for_what_an_archive_has(shelf, service):
    replay = shelf.open(shelf.write("a.warc", page(b"here")), wayback=Wayback(service.address, shelf.folder / "store"))
    assert (get(replay).body, service.asked) == (b"here", [])


def test_a_url_that_many_threads_want_is_fetched_once(service, replay):
    service.replies = [FOUND]
    with ThreadPoolExecutor(6) as pool:
        assert {got.body for got in pool.map(lambda _: get(replay), range(6))} == {b"found"}
    assert len(service.asked) == 1


def test_a_redirect_to_another_timestamp_is_followed_at_a_polite_pace(shelf, service, replay, waits):
    service.replies = [
        reply("Location: /web/1999id_/http://www.example.com/", status=302),
        reply(f"Location: {service.address}19990203040506/{URL}", status=307),
        reply(body=b"found"),
    ]
    assert get(replay).body == b"found"
    assert service.asked[1:] == ["/web/1999id_/http://www.example.com/", f"/web/19990203040506id_/{URL}"]
    assert saved(shelf)[0].name.startswith("19990203040506-")
    assert waits == [0.25, 0.25]


@pytest.mark.parametrize(
    "headers",
    [
        [MEMENTO, "Location: /web/2001id_/http://example.com/new?a=b"],
        [MEMENTO, "Location: http://example.com/new?a=b"],
        ["Location: /web/2001id_/http://example.com/new?a=b"],
        ["Location: /elsewhere", "X-Archive-Orig-Location: http://example.com/new?a=b"],
    ],
)
def test_a_captured_redirect_is_handed_on_as_it_first_was(service, replay, headers):
    service.replies = [reply(*headers, status=301)]
    got = get(replay)
    assert (got.status, got.headers, len(service.asked)) == (301, (("Location", f"{URL}new?a=b"),), 1)


def test_the_service_cannot_send_us_elsewhere_nor_a_guest_climb_out_of_its_prefix(shelf, service, replay):
    service.replies = [reply(f"Location: {service.address.replace('/web/', '/other/')}2001id_/{URL}", status=302)]
    with pytest.raises(HostError, match="it redirects to"):
        get(replay, f"{URL}../%2E%2e/../admin", "2001")
    assert (service.asked, saved(shelf)) == ([f"/web/20010101000000id_/{URL}admin"], [])


def test_a_circle_of_redirects_ends(service, replay):
    service.replies = [reply(f"Location: /web/2001id_/{URL}", status=302)] * asking.MAX_HOPS
    with pytest.raises(HostError, match="in a circle"):
        get(replay)


def test_the_original_headers_replace_the_services_own(service, replay):
    headers = ["Server: new", "X-Archive-Orig-Server: caf\xe9", "X-Archive-Orig-Content-Length: 1", "Content-Type: a/b"]
    service.replies = [reply(MEMENTO, *headers, "Content-Encoding: gzip", body=gzip.compress(b"found"))]
    got = get(replay)
    assert (got.headers, got.content_type, got.body) == ((("Server", "caf\xe9"),), "a/b", b"found")


@pytest.mark.parametrize(
    "failure",
    [reply(status=503), b"", FOUND[:-2], head("Transfer-Encoding: chunked") + b"9\r\nab"],
)
def test_a_passing_failure_is_tried_again_after_longer_and_longer(service, replay, waits, failure):
    service.replies = [failure, failure, FOUND]
    assert (get(replay).body, waits) == (b"found", [0.5, 1.0])


def test_one_connection_serves_every_request_whatever_the_answers(service, replay):
    moved = reply(f"Location: /web/1999id_/{URL}", status=302, body=b"moved")
    service.keeps_alive = True
    service.replies = [moved, head(status=103) + FOUND, *[reply(status=404, body=b"no"), FOUND] * 15]
    found = [bool(get(replay, URL + "a" * number)) for number in range(31)]
    assert (found.count(True), service.connections) == (16, 1)


def test_a_429_holds_every_request_back_for_a_minute(service, replay, waits):
    service.replies = [reply(status=429), FOUND]
    assert (get(replay).body, sum(waits)) == (b"found", 60)


def test_a_service_that_has_begun_to_refuse_is_left_alone_for_a_minute(service, replay, waits):
    service.replies = [FOUND]
    get(replay)
    service.shutdown()
    service.server_close()
    with pytest.raises(HostError, match="refused"):
        get(replay, f"{URL}other")
    assert sum(waits) == 60.25


def test_retry_after_is_honoured(service, replay, waits):
    service.replies = [reply("Retry-After: 7", status=429), FOUND]
    assert (get(replay).body, sum(waits)) == (b"found", 7)


@pytest.mark.parametrize("after", ["600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_fails_at_once_and_holds_for_other_urls(service, replay, waits, after):
    service.replies = [reply(f"Retry-After: {after}", status=429)]
    for url in (URL, f"{URL}other"):
        with pytest.raises(HostError, match="try again later"):
            get(replay, url)
    assert (len(service.asked), waits) == (1, [])


@pytest.mark.parametrize("failures", [[reply(status=500)] * 7, [reply(status=403)]])
def test_an_error_is_no_miss_and_is_not_remembered(shelf, service, replay, failures):
    service.replies = [*failures, FOUND]
    with pytest.raises(HostError, match=f"^{service.address}: cannot get {URL}: it answers"):
        get(replay)
    assert (saved(shelf), get(replay).body) == ([], b"found")


@pytest.mark.parametrize(
    "miss", [reply(status=404), reply(MEMENTO, status=500), reply(MEMENTO, f"Location: {URL}", status=302)]
)
def test_a_miss_is_not_remembered(shelf, service, replay, miss):
    service.replies = [miss, FOUND]
    assert (get(replay), saved(shelf), get(replay).body) == (None, [], b"found")


def test_what_a_crash_left_half_written_is_ignored(shelf, service, replay):
    shelf.write("store/.partial-0123", b"\x1f\x8b")
    service.replies = [FOUND]
    assert get(replay).body == b"found"


@pytest.mark.parametrize("address", ["", "example.com/web/", "file:///web/", "http://a:b@host/", "http://host:x/"])
def test_a_bad_address_is_refused(tmp_path, address):
    with pytest.raises(InvalidInput, match="is not the address of a Wayback service"):
        Wayback(address, tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("redirect_to_exact", [False, True])
def test_a_real_pywb_answers_as_its_archive_does_and_is_then_not_needed(shelf, redirect_to_exact):
    binary = bytes(range(256)) * 2000
    records = [
        page(b"<a href='/old'>", "Content-Type: text/html", "Server: NCSA/1.5", "Set-Cookie: a=b", date="1999"),
        page(b"<a href='/new'>", "Content-Type: text/html", date="2009"),
        page(binary, "Content-Type: image/gif", url=f"{URL}a%20b.gif?x=1", Payload_Digest=digest(binary)),
        revisit(
            "Content-Type: image/gif",
            url=f"{URL}again",
            date="2002",
            Payload_Digest=digest(binary),
            Refers_To_Target_URI=f"{URL}a%20b.gif?x=1",
            Refers_To_Date="2001-01-01T00:00:00Z",
        ),
        page(chunked(gzip.compress(b"text")), "Content-Encoding: gzip", "Transfer-Encoding: chunked", url=f"{URL}gz"),
        redirect("http://other.example/there", url=f"{URL}moved"),
        redirect("/near", url=f"{URL}relative"),
    ]
    warc = shelf.write("a.warc.gz", *map(gzip.compress, records))
    urls = [URL + path for path in ("", "a%20b.gif?x=1", "again", "gz", "moved", "relative")]
    expected = [get(shelf.open(warc), url, "2000") for url in urls]
    with pywb.serving([warc], shelf.folder / "pywb", redirect_to_exact=redirect_to_exact) as address:
        wayback = Wayback(address, shelf.folder / "store", spacing=0, patience=5)
        replay = shelf.open(wayback=wayback)
        assert [get(replay, url, "2000") for url in urls] == expected
        assert get(replay, f"{URL}absent") is None
    assert [get(shelf.open(wayback=wayback), url, "2000") for url in urls] == expected
