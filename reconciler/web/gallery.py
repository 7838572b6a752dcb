"""The gallery view's own routes: what it is to show, the work's sound, and its visitors' input."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Annotated

from anyio.to_thread import run_sync
from fastapi import APIRouter, Response, WebSocket
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from reconciler.engine.context import Context
from reconciler.errors import Busy
from reconciler.machine import vnc
from reconciler.web import api, visitor_input
from reconciler.web.pointer import Hand
from reconciler.web.sockets import accepted, until_one_ends
from reconciler.workbench import gallery
from reconciler.workbench.remote import controls
from reconciler.workbench.remote.caller import Caller

MAX_WAITING = 200
Place = Annotated[int, Field(ge=0, le=16384)]


class Key(BaseModel):
    key: str
    down: bool


class Point(BaseModel):
    x: Place
    y: Place
    buttons: Annotated[int, Field(ge=0, le=255)]


INPUT = TypeAdapter[Key | Point](Key | Point)


def router(caller: Caller) -> APIRouter:
    routes = APIRouter(prefix="/screens/{name}", include_in_schema=False)

    @cache  # it is asked for every second, and a context remembers what it has read
    def context_of(name: str) -> Context:
        caller.listing(name)
        return caller.session.context(name)

    @routes.get("/showing")
    def showing(name: str) -> Response:
        return api.answer(gallery.showing(context_of(name)))

    @routes.websocket("/sound")
    async def sound(browser: WebSocket, name: str) -> None:
        async def play(machine: vnc.Connection) -> None:
            async for samples in machine.sound():
                await browser.send_bytes(samples)

        async with accepted(browser):
            screen = await run_sync(controls.live_screen, caller.session, name)
            async with vnc.connected(screen.socket) as machine:
                await until_one_ends(play(machine), browser.receive())

    @routes.websocket("/visit")
    async def visit(browser: WebSocket, name: str) -> None:
        async with accepted(browser):
            screen = await run_sync(controls.live_screen, caller.session, name)
            async with vnc.connected(screen.socket) as machine:
                await _Visit(browser, machine, screen).run()

    return routes


class _Visit:
    def __init__(self, browser: WebSocket, machine: vnc.Connection, screen: controls.LiveScreen) -> None:
        self._browser, self._machine, self._visitor = browser, machine, gallery.Visitor(screen.context)
        self._inputs = asyncio.Queue[Key | Point](MAX_WAITING)
        self._keys, self._hand = visitor_input.Keys(), Hand(screen.pointer, machine.writer, self._inputs.empty)

    async def run(self) -> None:
        try:
            await until_one_ends(self._listen(), self._operate(), anext(self._machine.sound(is_wanted=False), None))
        finally:
            self._let_go()

    async def _listen(self) -> None:
        while (frame := await self._browser.receive())["type"] == "websocket.receive":
            with suppress(ValidationError):
                await self._inputs.put(INPUT.validate_json(frame.get("text") or ""))

    async def _operate(self) -> None:
        while True:
            given, rules = await self._inputs.get(), self._visitor.rules
            if ("keyboard" if isinstance(given, Key) else "pointer") not in rules.input:
                continue
            try:
                with self._visitor.giving_input():
                    if isinstance(given, Point):
                        buttons, x, y = visitor_input.pointing(given.buttons, given.x, given.y, rules)
                        self._send(self._keys.beside_the_buttons(buttons))
                        await self._hand.point(buttons, x, y)
                    else:
                        self._send(self._keys.change(given.key, given.down, rules))
            except Busy:
                self._let_go()
            await self._machine.writer.drain()

    def _let_go(self) -> None:
        self._hand.let_go()
        self._send(self._keys.let_go_of_all())

    def _send(self, changes: Iterable[visitor_input.Change]) -> None:
        for change in changes:
            self._machine.key(*change)
