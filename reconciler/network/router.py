"""Decides what answers a call: a plugin, or else an archive, or else a live server that a route names."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from reconciler.catalog.routes import Archive, Route, host_matches, is_under, split_endpoint
from reconciler.drive.traffic import Outcome
from reconciler.errors import NotConverged, ReconcileError
from reconciler.messages import Request, Response
from reconciler.network import live
from reconciler.network.archive.near_match import note_on
from reconciler.network.config import GATEWAY, POLL_PATH, Config
from reconciler.network.datalink import DataLink
from reconciler.network.relay import Relay
from reconciler.plugins import Connection, Datagram
from reconciler.plugins.runner import Plugin

if TYPE_CHECKING:
    from reconciler.network.authority import Authority

Source = Callable[[Request], Response | None]


@dataclass(frozen=True)
class Reply:
    """A server that says one thing, and then listens for as long as the guest likes."""

    data: bytes

    def serve(self, connection: Connection) -> None:
        connection.send(self.data)
        while connection.recv():
            pass

    def receive(self, datagram: Datagram) -> None:
        datagram.reply(self.data)


RawServer = Plugin | Relay | Reply


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    response: Response | None = None
    by: str | None = None
    note: str = ""
    speed: int | None = None


class Router:
    def __init__(self, config: Config, mailbox: Source | None = None) -> None:
        self._config, self._routes, self._mailbox = config, config.routes, mailbox
        self.plugins = [
            Plugin(each.manifest, each.folder, config.work / "plugins" / each.manifest.id) for each in config.plugins
        ]
        if unkept := [problem for plugin in self.plugins for problem in plugin.unkept_claims()]:
            raise NotConverged("\n".join(unkept))
        self._data_link = DataLink(config.data_link, config.work / "uploads", lambda: self.authority.certificate)
        self._web: list[tuple[Route, str, Source]] = [
            *((route, "archive", self._replay(route.archive)) for route in self._routes if route.archive),
            *((route, "live", partial(live.fetch, route, route.live)) for route in self._routes if route.live),
        ]
        self._raw: list[tuple[Route, str, RawServer]] = [
            *((route, "reply", Reply(route.reply.encode())) for route in self._routes if route.reply is not None),
            *((route, "live", Relay(route)) for route in self._routes if route.relay),
        ]

    @cached_property
    def authority(self) -> "Authority":
        from reconciler.network.authority import Authority  # most works never speak TLS

        return Authority(self._config.folder, self._config.tls)

    def alias(self, host: str, port: int) -> tuple[str, int]:
        """What the call is treated as being to."""
        route = next((each for each in self._routes if each.same_as and each.covers(host, port)), None)
        other, other_port = split_endpoint(str(route.same_as)) if route and host != GATEWAY else (host, port)
        return other, other_port or port

    def how_dead(self, host: str, port: int | None) -> str | None:
        """How the host is gone, if it is dead on purpose. The narrowest pattern for it decides, and a tie is dead."""
        dead_routes = (route for route in self._routes if route.dead and route.covers(host, port))
        dead = max(dead_routes, key=lambda route: _narrowness(route.host), default=None)
        if dead is None or host == GATEWAY:
            return None
        # A lookup has no port, so a route for any one port keeps the name alive.
        living = [route.host for route in self._routes if not route.dead and route.covers(host, port or route.port)]
        claims = (claim for plugin in self.plugins for claim in plugin.manifest.all_claims)
        living += (claim.host for claim in claims if host_matches(claim.host, host))
        return None if any(_narrowness(each) > _narrowness(dead.host) for each in living) else dead.dead

    def raw(self, protocol: str, host: str, port: int) -> tuple[str, RawServer] | None:
        if host == GATEWAY:
            return None
        host, port = self.alias(host, port)
        claimed = ((str(plugin), plugin) for plugin in self.plugins if plugin.claims(protocol, host, port))
        routed = (
            (by, server) for route, by, server in self._raw if route.protocol == protocol and route.covers(host, port)
        )
        return next(claimed, None) or next(routed, None)

    def has_web(self, host: str, port: int) -> bool:
        host, port = self.alias(host, port)
        claimed = any(plugin.claims(scheme, host, port) for plugin in self.plugins for scheme in ("http", "https"))
        return claimed or any(route.covers(host, port) for route, _, _ in self._web)

    def poll(self, request: Request) -> Response | None:
        """The answer, if this is the agent's own call and none of the work's."""
        is_poll = (request.method, request.host, request.path) == ("POST", GATEWAY, POLL_PATH)
        return self._mailbox(request) if self._mailbox and is_poll else None

    def answer(self, request: Request) -> Answer:
        if self.how_dead(request.host, request.port):
            return Answer("dead")
        host, port = self.alias(request.host, request.port)
        request = replace(request, host=host, port=port)
        for by, source, speed in self._sources(request):
            try:
                if response := source(request):
                    broken = by == "live" and response.status >= 500
                    return Answer("failed" if broken else "answered", response, by, note_on(response), speed)
            except (ReconcileError, OSError) as error:
                return Answer("failed", by=by, note=str(error))
        return Answer("missed")

    def _sources(self, request: Request) -> Iterator[tuple[str, Source, int | None]]:
        if request.host == GATEWAY:
            yield "data-link", self._data_link.answer, None
            return
        yield from ((str(plugin), plugin.answer, None) for plugin in self.plugins)
        for route, by, source in self._web:
            if route.covers(request.host, request.port) and is_under(route.path, request.path):
                yield by, source, route.speed

    def _replay(self, archive: Archive) -> Source:
        from reconciler.network.archive.replay import Replay
        from reconciler.network.archive.wayback import Wayback

        store, budget = self._config.work / "archives", self._config.capture_budget
        service = Wayback(archive.wayback, store, budget=budget) if archive.wayback else None
        replay = Replay(archive.files, self._config.cache, service)
        return lambda request: replay.answer(request, archive.date)


def _narrowness(pattern: str) -> tuple[bool, int]:
    return not pattern.startswith("*"), len(pattern)
