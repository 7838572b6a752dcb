import os

import pytest

from reconciler.messages import Request
from tests.network.archive.making import URL, get, page


@pytest.fixture
def site(shelf):
    for name in ("index.html", "Art/INDEX.HTM", "Art/a b.swf", "café.gif", "game.arc", "view.cgi?id=1"):
        shelf.write(f"site/{name}", name.encode())
    shelf.write("site/www.mirror.example/index.html", b"mirror")
    shelf.write("secret.txt", b"secret")
    return shelf.open(shelf.folder / "site")


@pytest.mark.parametrize(
    ("url", "body", "kind"),
    [
        ("example.com/?ignored", "index.html", "text/html"),
        ("example.com/art/", "Art/INDEX.HTM", "text/html"),
        ("example.com/ART/A%20B.SWF", "Art/a b.swf", "application/x-shockwave-flash"),
        ("example.com/caf%E9.gif", "café.gif", "image/gif"),
        ("example.com/game.arc", "game.arc", "application/octet-stream"),
        ("example.com/view.cgi?id=1", "view.cgi?id=1", "application/octet-stream"),
        ("mirror.example:8080/", "mirror", "text/html"),
    ],
)
def test_a_folder_is_served_as_a_site(site, url, body, kind):
    got = get(site, url)
    assert (got.body.decode(), got.content_type) == (body, kind)


def test_a_folder_asked_for_without_its_slash_redirects(site):
    assert get(site, f"{URL}Art?a=1").header("Location") == f"{URL}Art/?a=1"


def test_a_file_is_served_in_ranges(site):
    assert get(site, Range="bytes=6-").body == b"html"


@pytest.mark.parametrize(
    "path",
    ["/../secret.txt", "/%2e%2e/secret.txt", "/..%2fsecret.txt", "/link", "/up/secret.txt", "/loop", "/pipe", "/%00"],
)
@pytest.mark.parametrize("host", ["example.com", ".."])
def test_nothing_but_the_folders_own_files_is_served(shelf, site, host, path):
    (shelf.folder / "site/link").symlink_to("../secret.txt")
    (shelf.folder / "site/up").symlink_to("..")
    (shelf.folder / "site/loop").symlink_to("loop")
    os.mkfifo(shelf.folder / "site/pipe")
    assert site.answer(Request("GET", "http", host, 80, path), None) is None


def test_a_link_within_the_folder_is_followed_and_an_impossible_name_is_a_miss(shelf, site):
    (shelf.folder / "site/home.html").symlink_to("index.html")
    assert get(site, f"{URL}home.html").body == b"index.html"
    assert get(site, URL + "x" * 5000) is get(site, f"{URL}index.html/more") is None


def test_a_folder_fills_in_what_the_archives_lack(shelf, site):
    replay = shelf.open(shelf.folder / "site", shelf.write("a.warc", page(b"archived")))
    assert (get(replay).body, get(replay, f"{URL}game.arc").body) == (b"archived", b"game.arc")
