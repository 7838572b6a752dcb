"""Visitor data between the real agent's files and a drive's copies."""

import os
import shutil
import threading
from datetime import timedelta

import pytest

from reconciler.drive.kept import Kept
from reconciler.errors import Damaged
from reconciler.guest import visitors
from reconciler.guest.wire import Silent


@pytest.fixture
def kept(tmp_path):
    return Kept(tmp_path / "kept")


@pytest.fixture
def guest(tmp_path, monkeypatch):
    monkeypatch.setattr(visitors, "SETTLING", 0.2)
    (tmp_path / "data/sub dir/empty").mkdir(parents=True)
    (tmp_path / "data/sub dir/gästebuch").write_text("Ada")
    (tmp_path / "data/count").write_text("1")
    return tmp_path / "data"


@pytest.fixture
def save(agent, kept, guest):
    def save(after_a_crash=False, root=guest):
        with kept.adding([str(root)], "a test") as (earlier, new):
            fetch = visitors.Fetch(agent, earlier, new, after_a_crash)
            fetch.take((str(root),))
        return fetch

    return save


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


def newest(kept, guest):
    return contents(kept.data(kept.newest()).file(str(guest)))


def test_what_is_put_back_is_what_was_saved(agent, kept, guest, save):
    (guest / "count").chmod(0o600)
    os.utime(guest / "count", (1e9, 1e9))
    before = contents(guest)
    save()
    shutil.rmtree(guest / "sub dir")
    (guest / "sub dir").write_text("now a file")
    (guest / "count").write_text("2")
    (guest / "stray").mkdir()
    visitors.put_back(agent, kept.data(kept.newest()), str(guest))
    assert contents(guest) == before
    assert ((guest / "count").stat().st_mode & 0o777, (guest / "count").stat().st_mtime) == (0o600, 1e9)


def test_names_that_differ_by_a_colon_are_kept_apart(kept, guest, save):
    for folder in ("a", "a:"):
        (guest / folder).mkdir()
        (guest / folder / "b").write_text(folder)
    save()
    assert newest(kept, guest) == contents(guest)
    assert kept.data(None).file("C:/a:/b") == kept.path / "files/C/a:/b"


def test_a_copy_is_made_only_of_a_change_even_one_that_keeps_the_size_and_the_date(kept, guest, save):
    save(), save()
    info = (guest / "count").stat()
    (guest / "count").write_text("2")
    os.utime(guest / "count", (info.st_atime, info.st_mtime))
    save()
    assert [copy.number for copy in kept.copies()] == [1, 2] and newest(kept, guest)["count"] == "2"


@pytest.mark.parametrize(
    "damage",
    [shutil.rmtree, lambda g: (g / "count").write_text(""), lambda g: (shutil.rmtree(g), g.mkdir())],
)
def test_what_a_crash_has_lost_never_replaces_the_last_good_copy(kept, guest, save, damage):
    before = contents(guest)
    save()
    damage(guest)
    assert save(after_a_crash=True).doubted and newest(kept, guest) == before


def test_a_healthy_work_may_empty_its_files(kept, guest, save):
    save()
    (guest / "count").write_text("")
    save()
    assert newest(kept, guest)["count"] == ""


def test_a_file_that_is_being_rewritten_is_never_saved_torn(kept, guest, save):
    done = threading.Event()

    def rewrite():
        for number in range(10**9):
            (guest / "count").write_text(str(number % 10) * 700_000)
            if done.wait(0.03):
                return

    (guest / "count").write_text("0" * 700_000)
    save()
    writer = threading.Thread(target=rewrite)
    writer.start()
    try:
        for _ in range(8):
            save(after_a_crash=True)
            text = newest(kept, guest)["count"]
            assert text == text[0] * 700_000
    finally:
        done.set()
        writer.join()


def test_a_transfer_that_breaks_off_leaves_no_copy(kept, guest, save, monkeypatch):
    save()
    (guest / "count").write_text("2")

    def fall_silent(*_):
        raise Silent("gone")

    monkeypatch.setattr(visitors.transfer, "pull_file", fall_silent)
    with pytest.raises(Silent):
        save()
    assert sorted(path.name for path in kept.path.iterdir()) == [".lock", "0001"]


def test_a_copy_that_has_rotted_is_not_put_back_and_is_replaced_while_the_guest_has_better(agent, kept, guest, save):
    save()
    kept.data(kept.newest()).file(f"{guest}/count").write_text("x")
    (guest / "count").unlink()
    with pytest.raises(Damaged, match="has changed since it was saved"):
        visitors.put_back(agent, kept.data(kept.newest()), str(guest))
    (guest / "count").write_text("1")
    save()
    assert newest(kept, guest)["count"] == "1"


def test_a_path_that_is_no_longer_kept_stays_in_later_copies(kept, guest, save):
    save()
    (guest / "count").write_text("2")
    save(root=guest / "count")
    assert newest(kept, guest)["sub dir/gästebuch"] == "Ada"


def test_the_newest_copies_stay_and_the_last_of_earlier_days(kept, guest, save):
    for number in range(1, 11):
        (guest / "count").write_text(str(number))
        save()
        if number <= 2:
            copy = kept.newest()
            earlier = copy.model_copy(update={"time": copy.time.replace(year=2001) + timedelta(microseconds=1)})
            (kept.folder(number) / "copy.json").write_text(earlier.model_dump_json())
    assert [copy.number for copy in kept.copies()] == [2, 6, 7, 8, 9, 10]
