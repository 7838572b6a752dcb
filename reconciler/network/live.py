"""The only code that calls out for a guest. Where it connects to comes from the route, and from nothing else."""

import contextlib
import http.client
import re
import socket
import threading
from collections.abc import Iterator, Mapping
from urllib.parse import unquote, urljoin, urlsplit

from reconciler.catalog.routes import Live, Route, split_endpoint
from reconciler.document.fields import MIB
from reconciler.errors import HostError
from reconciler.messages import HOP_BY_HOP, Headers, Request, Response
from reconciler.plugins import Connection, Datagram

PATIENCE = 30
MAX_REWRITE = 32 * MIB
MAX_FLOWS = 64


def fetch(route: Route, live: Live, request: Request) -> Response | None:
    """A redirect is handed to the guest, whose next request is routed like any other."""
    if ".." in re.split(r"[/\\]", unquote(unquote(request.path))):
        return None
    to = urlsplit(live.to)
    rest = request.target.removeprefix(route.path)
    base = to.path or "/"
    target = (
        f"{base}/{rest}" if route.path.endswith("/") and rest[:1] not in ("", "?") and base[-1] != "/" else base + rest
    )
    rewrites = bool(live.replace or live.charset)
    ours = {"Host": "", "Accept-Encoding": "identity", "Expect": ""} | ({"Range": ""} if rewrites else {})
    kind = http.client.HTTPSConnection if to.scheme == "https" else http.client.HTTPConnection
    connection = kind(str(to.hostname), to.port, timeout=PATIENCE)
    try:
        headers = dict(_changed(request.headers, ours | live.request_headers))
        connection.request(request.method, target, request.body or None, headers)
        answer = connection.getresponse()
        given = _changed(tuple(answer.getheaders()), _redirect(answer, target, route, live, request))
        if not rewrites:
            length = answer.length if request.method != "HEAD" else None
            return Response(
                _stream(answer, connection), None, answer.status, _changed(given, live.response_headers), length
            )
        with contextlib.closing(connection):
            body, label = _rewritten(answer, live)
        return Response(body, None, answer.status, _changed(_changed(given, label), live.response_headers))
    except (OSError, ValueError, LookupError, http.client.HTTPException) as error:
        connection.close()
        raise HostError(f"{to.scheme}://{to.netloc} gave no usable answer: {error}") from None


def _changed(headers: Headers, changes: Mapping[str, str]) -> Headers:
    replaced = HOP_BY_HOP | {name.lower() for name in changes}
    return (*(each for each in headers if each[0].lower() not in replaced), *((k, v) for k, v in changes.items() if v))


def _redirect(
    answer: http.client.HTTPResponse, target: str, route: Route, live: Live, request: Request
) -> dict[str, str]:
    """A redirect within the new place, as the guest would name it."""
    location, new = answer.getheader("Location"), live.to.removesuffix("/")
    whole = urljoin(urljoin(live.to, target), location or "")
    if not location or not whole.startswith(f"{new}/"):
        return {}
    old = request.url.removesuffix(request.target) + route.path.removesuffix("/")
    return {"Location": old + whole.removeprefix(new)}


def _stream(answer: http.client.HTTPResponse, connection: http.client.HTTPConnection) -> Iterator[bytes]:
    with contextlib.closing(connection):
        while data := answer.read1(65536):
            yield data


def _rewritten(answer: http.client.HTTPResponse, live: Live) -> tuple[bytes, dict[str, str]]:
    body, kind = answer.read(MAX_REWRITE + 1), answer.headers.get_content_type()
    if len(body) > MAX_REWRITE:
        raise ValueError(f"it is longer than the {MAX_REWRITE // MIB} MiB that can be rewritten")
    if not re.search(r"^text/|json|xml|javascript|urlencoded", kind):
        return body, {}
    charset = answer.headers.get_content_charset() or "utf-8"
    text = body.decode(charset, "replace" if live.charset else "surrogateescape")
    for each in live.replace:
        text = re.sub(each.find, each.put, text)
    if live.charset is None:
        return text.encode(charset, "surrogateescape"), {}
    lacking = "xmlcharrefreplace" if re.search("html|xml", kind) else "replace"
    return text.encode(live.charset, lacking), {"Content-Type": f"{kind}; charset={live.charset}"}


class Relay:
    """Bytes to and from one live server."""

    def __init__(self, route: Route) -> None:
        host, port = split_endpoint(str(route.relay))
        self._server = (host, port or route.port or 0)
        self._flows: dict[int, socket.socket] = {}

    def serve(self, connection: Connection) -> None:
        with self._connect(socket.SOCK_STREAM) as upstream:

            def send_up() -> None:
                with contextlib.suppress(OSError):
                    while data := connection.recv():
                        upstream.sendall(data)
                    upstream.shutdown(socket.SHUT_WR)

            upstream.settimeout(None)
            threading.Thread(target=send_up, daemon=True).start()
            with contextlib.suppress(OSError):
                while data := upstream.recv(65536):
                    connection.send(data)

    def receive(self, datagram: Datagram) -> None:
        upstream = self._flows.get(datagram.source_port)
        if upstream is None:
            if len(self._flows) >= MAX_FLOWS:
                raise HostError(f"more than {MAX_FLOWS} conversations are being relayed")
            upstream = self._flows[datagram.source_port] = self._connect(socket.SOCK_DGRAM)
            threading.Thread(target=self._send_back, args=(upstream, datagram), daemon=True).start()
        with contextlib.suppress(OSError):  # a lost packet
            upstream.send(datagram.data)

    def _send_back(self, upstream: socket.socket, first: Datagram) -> None:
        with upstream, contextlib.suppress(OSError):  # until it has been quiet for a while
            while True:
                first.reply(upstream.recv(65536))
        del self._flows[first.source_port]

    def _connect(self, kind: socket.SocketKind) -> socket.socket:
        try:
            if kind == socket.SOCK_STREAM:
                return socket.create_connection(self._server, PATIENCE)
            family, *_, address = socket.getaddrinfo(*self._server, type=kind)[0]
            upstream = socket.socket(family, kind)
            upstream.settimeout(PATIENCE)
            upstream.connect(address)
        except OSError as error:
            raise HostError(f"{self._server[0]}:{self._server[1]} cannot be reached: {error}") from None
        return upstream
