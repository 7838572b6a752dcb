"""Calls that wait for an agent that polls."""

import socket
import threading
from pathlib import Path

import pytest

from reconciler.messages import Request
from reconciler.network.config import GATEWAY, POLL_PATH
from reconciler.network.mailbox import Mailbox

CALL, REPLY = b'{"id": "a", "method": "ping"}\n', b'{"id": "a", "result": 1}\n'


@pytest.fixture
def mailbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    return Mailbox(Path("poll"))


def send(mailbox):
    """The caller's end, and the thread that attends to it."""
    ours, theirs = socket.socketpair()
    ours.settimeout(5)
    ours.sendall(CALL)
    (thread := threading.Thread(target=mailbox._take_calls, args=(theirs,), daemon=True)).start()
    return ours, thread


def give_up(caller, thread):
    caller.close()
    thread.join()


def poll(mailbox, replies=b"", wait=0):
    return mailbox.answer(Request("POST", "http", GATEWAY, 80, POLL_PATH, f"wait={wait}", body=replies)).body


def test_a_call_that_was_given_up_is_not_handed_over(mailbox):
    give_up(*send(mailbox))
    assert poll(mailbox) == b""


def test_a_call_that_is_sent_again_gets_its_reply_though_the_first_caller_hangs_up_late(mailbox):
    first = send(mailbox)
    assert poll(mailbox, wait=5) == CALL
    second, _ = send(mailbox)
    assert poll(mailbox, wait=5) == CALL
    give_up(*first)
    poll(mailbox, REPLY)
    with second:
        assert second.recv(100) == REPLY
