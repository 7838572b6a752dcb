"""The watcher's copy of a branch, after what a gallery's computer goes through."""

import errno
import queue
import threading

import pytest

from reconciler import programs
from reconciler.daemon.branch import Branch


def push(studio, text):
    remote = studio.write("remote/sign.yaml", text).parent
    for command in ("init", "add .", "-c user.name=Ann -c user.email=a@example.net commit -m Change"):
        programs.run("git", "-C", remote, *command.split())
    return remote


def branch_of(studio, url):
    return Branch(studio.session.home, str(url), None, ".", every=0.05)


def shown_after_a_start(branch):
    """And after one look at the remote."""
    looks, stopping = queue.Queue(), threading.Event()
    with branch.followed(stopping, lambda _, problem: (stopping.set(), looks.put(problem))):
        problem = looks.get(timeout=60) or branch.move_on()
    return (branch.folder / "sign.yaml").read_text(), problem


@pytest.mark.parametrize("emptied", ["HEAD", "index", "refs/fetched", "objects/??/*"])
def test_a_copy_that_a_power_cut_has_damaged_is_fetched_anew(studio, emptied):
    remote = push(studio, "first")
    shown_after_a_start(branch := branch_of(studio, remote))
    for path in list((branch.root / ".git").glob(emptied)):
        path.unlink()
        path.touch()
    push(studio, "second")
    assert shown_after_a_start(branch_of(studio, remote)) == ("second", None)


def test_it_starts_on_its_last_commit_while_the_share_is_away_though_its_copy_is_damaged(studio):
    (link := studio.folder / "share").symlink_to(remote := push(studio, "first"))
    shown_after_a_start(branch := branch_of(studio, f"{link}/"))
    (branch.root / ".git/refs/fetched").write_text("")
    remote.rename(remote.with_name("away"))
    text, problem = shown_after_a_start(branch_of(studio, f"{link}/"))
    assert text == "first" and "cannot be fetched" in problem


def test_it_goes_on_fetching_after_the_host_has_run_short(studio, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EMFILE, "Too many open files")

    looks, stopping = queue.Queue(), threading.Event()
    with branch_of(studio, push(studio, "first")).followed(stopping, lambda _, problem: looks.put(problem)):
        with monkeypatch.context() as patch:
            patch.setattr(programs, "run", refuse)
            while not (problem := looks.get(timeout=60)):
                pass
        while looks.get(timeout=60):
            pass
        stopping.set()
    assert "Too many open files" in problem
