"""Fetches captures from a Wayback-style service, with pauses and retries. It connects to no other address."""

import http.client
import queue
import re
import ssl
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import IO
from urllib.parse import urlsplit

from reconciler.deadline import Deadline, pause
from reconciler.errors import HostError
from reconciler.messages import Headers, header
from reconciler.network.archive import formats, heads, store, streams
from reconciler.network.archive.lookup import destination
from reconciler.network.archive.urls import Url
from reconciler.network.archive.wayback import Wayback, http_date, is_capture, original_headers
from reconciler.network.connections import connection_to

BACK_OFF = (0.5, 1.0, 2.0, 4.0, 8.0, 8.0)
MAX_HOLD = 3600
"""The longest Retry-After that is honoured, and the longest that one body may take, in seconds."""
BLOCKED_FOR = 60
"""Seconds to keep away after a 429 with no Retry-After, or a refused connection. The Internet Archive blocks a client
for about this long, counted from its last attempt, and for an hour if it goes on asking."""
MAX_CONNECTIONS = 2
"""They are kept open, since the Internet Archive refuses a client that has opened some 15."""
SILENCE = 30
MAX_UNREAD = 1024**2
"""The most of an unwanted body that is read, so that its connection can be used again."""
MAX_HOPS = 10
MAX_BODY = 4 * 1024**3

_REPLAYED = re.compile(r"(\d{4,14})(?:[a-z]{2}_)?/(.+)")


class _Busy(Exception):
    """A failure that may pass."""


class Service:
    """Safe to share between threads, which then share one pace."""

    def __init__(self, wayback: Wayback) -> None:
        self._wayback = wayback
        self._address = wayback.address.rstrip("/") + "/"
        self._lock = threading.Lock()
        self._next_turn = 0.0
        self._has_answered = False
        self._connections: queue.LifoQueue[http.client.HTTPConnection] = queue.LifoQueue()
        for _ in range(MAX_CONNECTIONS):
            self._connections.put(connection := connection_to(self._address, min(SILENCE, wayback.patience)))
            weakref.finalize(self, connection.close)

    def fetch(self, url: Url, date: datetime | None) -> bool:
        """Save the capture that is nearest to `date` in the store. False if the service has none."""
        if sum(each.stat().st_size for each in formats.archives_in(self._wayback.store)) >= self._wayback.budget:
            cause = f"{self._wayback.store} has reached its budget"
            raise self._failure(url, cause, "move some of its files to an archive, or raise RECONCILE_CAPTURE_BUDGET")
        deadline = Deadline(self._wayback.patience)
        delays = iter(BACK_OFF)
        while True:
            try:
                return self._follow(url, date or _now(), deadline)
            except _Busy as busy:
                delay = next(delays, None)
                if delay is None or max(delay, self._next_turn - time.monotonic()) > deadline.remaining:
                    raise self._failure(url, str(busy), "try again later") from None
                pause(delay)

    def _follow(self, url: Url, date: datetime, deadline: Deadline) -> bool:
        stamp, spelling = f"{date.year:04}{date:%m%d%H%M%S}", url
        for _ in range(MAX_HOPS):
            asked = f"{self._address}{stamp}id_/{spelling}"
            with self._get(asked, deadline) as reply:
                status, headers = reply.status, tuple(reply.getheaders())
                if not self._has_capture(url, status, headers):
                    return False
                original = original_headers(headers)
                if status >= 300 and (location := header(headers, "Location")):
                    replayed = self._replayed(location)
                    if not is_capture(headers):
                        if replayed is None:
                            raise self._failure(url, f"it redirects to {location[:200]}", "check the address")
                        if replayed[1].key == url.key:
                            stamp, spelling = replayed
                            continue
                    location = header(original, "Location") or location
                    location = str(found[1]) if (found := self._replayed(location)) else location
                    original = (*heads.without(original, "location"), ("Location", location))
                if destination(url, status, original) == url:
                    return False
                captured = http_date(header(headers, "Memento-Datetime")) or _date_of(stamp) or date
                with tempfile.TemporaryFile(dir=self._wayback.store) as body:
                    self._download(url, reply, body)
                    store.save(self._wayback.store, url, captured, status, heads.sendable(original), body, asked)
                return True
        raise self._failure(url, "it redirects in a circle", "try another date")

    def _has_capture(self, url: Url, status: int, headers: Headers) -> bool:
        if status == 429 or (status >= 500 and not is_capture(headers)):
            asked_for = _retry_after(header(headers, "Retry-After") or "")
            self._hold(asked_for if asked_for is not None else BLOCKED_FOR * (status == 429))
            raise _Busy(f"it answers {status}")
        if 200 <= status < 400 and status not in (206, 304):
            return True
        if status in (404, 410) or is_capture(headers):
            return False
        raise self._failure(url, f"it answers {status}", "check the address, and that you may use the service")

    def _replayed(self, location: str) -> tuple[str, Url] | None:
        """The timestamp and the original URL, if `location` is one of the service's own."""
        service = Url.parse(self._address)
        # Not joined as a URL, which would squeeze the double slash in the middle.
        origin = f"{service.scheme}://{service.authority}" if service else ""
        whole = str(Url.parse(origin + location if location.startswith("/") else location))
        match = _REPLAYED.fullmatch(whole, len(str(service))) if whole.startswith(str(service)) else None
        return (match[1], url) if match and (url := Url.parse(match[2])) else None

    @contextmanager
    def _get(self, asked: str, deadline: Deadline) -> Iterator[http.client.HTTPResponse]:
        parts = urlsplit(asked)
        try:
            connection = self._connections.get(timeout=deadline.remaining)
        except queue.Empty:
            raise _Busy("other requests have its connections") from None
        is_clear = False
        try:
            self._wait_for_turn(deadline)
            with _network():
                reply = self._ask(connection, f"{parts.path}?{parts.query}" if parts.query else parts.path)
            with reply:
                yield reply
                with suppress(_Busy), _network():
                    is_clear = len(reply.read(MAX_UNREAD)) < MAX_UNREAD
        finally:
            if not is_clear:
                connection.close()
            self._connections.put(connection)

    def _ask(self, connection: http.client.HTTPConnection, target: str) -> http.client.HTTPResponse:
        was_open = connection.sock is not None
        try:
            connection.request("GET", target, headers={"User-Agent": "reconcile", "Accept-Encoding": "identity"})
            reply = connection.getresponse()
        except ConnectionRefusedError:
            self._hold(BLOCKED_FOR * self._has_answered)  # one that has never answered is not there at all
            raise
        except (ConnectionError, ssl.SSLEOFError):
            if not was_open:
                raise
            connection.close()  # the service had ended it, for being idle
            return self._ask(connection, target)
        self._has_answered = True
        return reply

    def _download(self, url: Url, reply: http.client.HTTPResponse, body: IO[bytes]) -> None:
        deadline = Deadline(MAX_HOLD)
        while body.tell() + (reply.length or 0) <= MAX_BODY and deadline.remaining:
            with _network():
                piece = reply.read1(streams.PIECE)
            if not piece and reply.length:
                raise _Busy("its answer breaks off")
            if not piece:
                return
            body.write(piece)
        raise self._failure(url, "the body is too large or too slow", "save it by hand, and add it as an archive")

    def _wait_for_turn(self, deadline: Deadline) -> None:
        """Looks again after each wait, since another thread may have been told to hold off in the meantime."""
        while True:
            with self._lock:
                if (wait := self._next_turn - time.monotonic()) <= 0:
                    self._next_turn = time.monotonic() + self._wayback.spacing
                    return
            if wait > deadline.remaining:
                raise _Busy(f"it may not be asked again for {wait:.0f} s")
            pause(wait)

    def _hold(self, seconds: float) -> None:
        with self._lock:
            self._next_turn = max(self._next_turn, time.monotonic() + min(seconds, MAX_HOLD))

    def _failure(self, url: Url, cause: str, cure: str) -> HostError:
        return HostError(f"{self._address}: cannot get {url}: {cause}; {cure}")


@contextmanager
def _network() -> Iterator[None]:
    """Kept narrow, so that a full disk is never taken for the service's fault."""
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise _Busy(f"its certificate is not trusted ({error.verify_message})") from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise _Busy(f"the connection failed ({getattr(error, 'strerror', None) or type(error).__name__})") from None


def _retry_after(text: str) -> float | None:
    if date := http_date(text):
        return (date - _now()).total_seconds()
    return float(text) if re.fullmatch(r"\s*[0-9]+\s*", text) else None


def _date_of(stamp: str) -> datetime | None:
    try:
        return datetime.strptime(stamp + "00000101000000"[len(stamp) :], "%Y%m%d%H%M%S")
    except ValueError:
        return None


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
