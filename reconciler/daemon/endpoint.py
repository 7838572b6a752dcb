"""`/metrics` and `/health`, on loopback. Neither changes anything."""

import ipaddress
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic_core import to_json

from reconciler.daemon.board import Board
from reconciler.errors import HostError, InvalidInput


def serve(board: Board, address: str) -> str:
    """In the background, for as long as the process lasts. Returns its URL."""
    match = re.fullmatch(r"(?:([^:]*):)?(\d{1,5})", address.strip())
    if not match or int(match[2]) > 65535:
        raise InvalidInput(f'--listen "{address}" must be a port, such as 9464 or 127.0.0.1:9464')
    host = match[1] or "127.0.0.1"
    if not is_loopback(host):
        raise InvalidInput(f"--listen {address} is not on loopback; give a port, and reach it by a proxy or a tunnel")

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, kind, body = _answer(board, self.headers.get("Host", host), self.path)
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("X-Content-Type-Options", "nosniff")
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body)

        do_HEAD = do_GET

        def log_message(self, format: str, *arguments: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, *_: object) -> None:
            """A client that hangs up is no news."""

    try:
        server = Server((host, int(match[2])), Handler)
    except OSError as error:
        raise HostError(f"--listen {address}: {error.strerror}; choose another port") from None
    threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
    return f"http://{host}:{server.server_port}"


def _answer(board: Board, host: str, target: str) -> tuple[int, str, bytes]:
    # A web page could otherwise read these through a name of its own that leads here.
    if not is_loopback(re.sub(r":\d+$", "", host)):
        return 403, "text/plain", b"Ask for this by the name localhost, or by its address.\n"
    match target.partition("?")[0]:
        case "/metrics":
            return 200, CONTENT_TYPE_LATEST, generate_latest(board.registry)
        case "/health" | "/healthz":
            health = board.health()
            return 200 if health["healthy"] else 503, "application/json", to_json(health, indent=2)
    return 404, "text/plain", b"There are /metrics and /health.\n"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False
