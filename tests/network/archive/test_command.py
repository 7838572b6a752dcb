import os
import pty
import subprocess
import sys

import pytest

from tests.network.archive.making import URL, page

BODY = b"\x1b[2J\xff\r\n\0end"


@pytest.fixture(autouse=True)
def archives(studio):
    studio.write("a.warc", page(b"old", "Content-Type: text/plain", "Server: NCSA", date="1999"))
    studio.write("b.warc", page(BODY, date="2009"))


def newest_into(studio, output):
    command = [sys.executable, "-m", "reconciler", "--home", studio.home, "archive", "get", URL, "--from", "b.warc"]
    return subprocess.run(command, cwd=studio.folder, stdout=output, check=True)


def test_the_body_is_piped_byte_for_byte(studio):
    assert newest_into(studio, subprocess.PIPE).stdout == BODY


def test_the_body_is_harmless_on_a_terminal(studio):
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "rb", 0) as terminal, os.fdopen(theirs, "wb") as output:
        newest_into(studio, output)
        assert terminal.read(100).startswith(rb"\x1b[2J")


@pytest.mark.parametrize(
    "words",
    [f"{URL} --from b.warc a.warc", f"{URL} --from b.warc --from a.warc", f"--from=b.warc b.warc a.warc {URL}"],
)
def test_several_sources_can_be_named_either_way(studio, words):
    assert studio.run("archive", "get", *words.split(), "--date", "2000").stdout == "old"


def test_gc_removes_an_index_and_it_is_made_again(studio):
    studio.run("archive", "get", URL, "--from", "a.warc")
    [index] = (studio.home / "cache/archives").glob("*/")
    assert studio.json("gc")["removed"] == [str(index)]
    assert studio.run("archive", "get", URL, "--from", "a.warc").stdout == "old"


def test_json_gives_the_status_and_headers(studio):
    got = studio.json("archive", "get", URL, "--from", "a.warc", "--header", "Range: bytes=1-")
    assert (got["status"], got["content_type"], got["length"]) == (206, "text/plain", 2)
    assert got["headers"] == [["Server", "NCSA"], ["Content-Range", "bytes 1-2/3"]]


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        (f"{URL}absent --from a.warc", 1, "there is no capture of it in a.warc"),
        (f"{URL} --from absent.warc", 2, "absent.warc: does not exist"),
        (f"{URL} --from a.warc --date 2001-13", 2, "is not a date"),
        ("http://[ --from a.warc", 2, "is not a URL"),
        (f"{URL} --store kept", 2, "go together"),
        (URL, 2, "nowhere to look"),
    ],
)
def test_a_miss_and_bad_input_have_their_own_exit_codes(studio, words, code, message):
    done = studio.run("archive", "get", *words.split(), expect=code)
    assert message in done.stderr and not done.stdout


def test_processes_that_start_together_share_one_index(studio):
    studio.write("many.warc", b"".join(page(b"%d" % number, url=f"{URL}{number}") for number in range(1000)))
    processes = [studio.start("archive", "get", f"{URL}999", "--from", "many.warc") for _ in range(3)]
    assert [each.communicate() for each in processes] == [("999", "")] * 3
