"""The settings of a Wayback-style service, and how to read the headers of its answers. `service` does the asking."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from urllib.parse import urlsplit

from reconciler.errors import InvalidInput
from reconciler.home import CAPTURE_BUDGET
from reconciler.messages import DEFAULT_PORTS, Headers

_ORIGINAL = "x-archive-orig-"
_OF_THE_SERVICE = frozenset(
    {"memento-datetime", "link", "content-location", "preference-applied", "date", "server", "server-timing"}
    | {"alt-svc", "content-security-policy", "strict-transport-security"}
)


@dataclass(frozen=True)
class Wayback:
    address: str
    """A prefix, such as http://127.0.0.1:8080/coll/. The request is {address}{timestamp}id_/{url}."""
    store: Path
    """A folder for the WARC files of what it gave, which are read before it is asked."""
    spacing: float = 0.25
    """The seconds between the starts of two requests."""
    patience: float = 90
    """The seconds for which one URL is tried, which is long enough to wait out a block."""
    budget: int = CAPTURE_BUDGET
    """Once the store has this many bytes, the service is asked no more. Nothing is deleted: it may be the last copy."""

    def __post_init__(self) -> None:
        if not _is_address(self.address):
            raise InvalidInput(
                f'"{self.address}" is not the address of a Wayback service; give what comes before the timestamp '
                "in its URLs, such as http://127.0.0.1:8080/collection/, with no password or query"
            )


def is_capture(headers: Headers) -> bool:
    """Whether an answer shows that it comes from the past, and not from the service itself."""
    return any(name.lower() == "memento-datetime" or name.lower().startswith(_ORIGINAL) for name, _ in headers)


def original_headers(headers: Headers) -> Headers:
    """A service gives some of them under a prefix, and passes the rest on among its own."""
    prefixed = ((name[len(_ORIGINAL) :], value) for name, value in headers if name.lower().startswith(_ORIGINAL))
    # The encoding is that of the bytes as they came, whatever it once was.
    given = tuple(each for each in prefixed if each[0].lower() != "content-encoding")
    dropped = _OF_THE_SERVICE | {name.lower() for name, _ in given}
    return given + tuple(
        (name, value)
        for name, value in headers
        if not (name.lower() in dropped or name.lower().startswith("x-archive-"))
    )


def http_date(text: str | None) -> datetime | None:
    """In naive UTC."""
    try:
        date = parsedate_to_datetime(text or "")
        return date.astimezone(UTC).replace(tzinfo=None) if date.tzinfo else date
    except (ValueError, OverflowError):
        return None


def _is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        reachable = parts.scheme in DEFAULT_PORTS and (parts.hostname or "").encode("idna") and parts.port != 0
    except ValueError:
        return False
    return bool(reachable) and not re.search(r"[^!-~]|[?#]", text) and "@" not in parts.netloc
