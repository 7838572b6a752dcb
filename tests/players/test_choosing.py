"""What `init` proposes, and what `player: auto` and a failure choose."""

import pytest

from reconciler.golden.recipes import IMPORTED
from reconciler.golden.store import Store
from reconciler.workbench import autopsies
from tests.autopsy import making
from tests.players import works

STILL = "<html><body><h1>A quiet garden in winter</h1></body></html>"


@pytest.fixture
def drafted(studio):
    def draft(files=None, **options):
        for name, content in (files or {}).items():
            studio.write(f"work/{name}", content)
        made = autopsies.init(studio.session, studio.folder / "work", target=studio.folder, **options)
        return made, studio.want(made.manifest).spec.acquisition.written

    return draft


def give_an_image(studio, id):
    def make(scratch):
        (scratch / "image").write_text(id)
        return scratch / "image"

    Store.of_goldens(studio.session.home).build(id, IMPORTED, make)


NEEDS_A_COMPILER = ("java", "wine")


@pytest.mark.parametrize(
    "id", [pytest.param(id, marks=pytest.mark.full if id in NEEDS_A_COMPILER else []) for id in works.MAKERS]
)
def test_each_players_own_work_is_drafted_for_it(studio, drafted, id):
    entry = works.make(id, studio.folder / "work")
    made, manifest = drafted()
    assert (manifest.base, manifest.artwork.player.use, manifest.artwork.entry.path) == ("linux-desktop", id, entry)
    assert manifest.gate.playing and not manifest.gate.process and not made.questions and not manifest.techniques


def test_a_period_golden_that_the_home_has_comes_first_and_the_player_is_named(studio, drafted):
    give_an_image(studio, "windows-7")
    made, manifest = drafted({"a.swf": works.swf(False)})
    assert manifest.base == "windows-7" and not manifest.artwork.player and "`player: ruffle`" in made.notes[1]


def test_without_one_the_draft_says_what_it_would_offer(drafted):
    made, _ = drafted({"a.swf": works.swf(False)})
    assert "golden import windows-xp" in made.notes[1]


def test_a_page_of_today_is_neither_put_on_an_old_system_nor_told_of_one(studio, drafted):
    give_an_image(studio, "windows-xp")
    made, manifest = drafted({"index.html": "<html><script>const draw = async () => a?.b</script></html>"})
    assert manifest.artwork.player.use == "browser" and not any("Windows" in each for each in made.notes)


@pytest.mark.parametrize("has_a_period_golden", [False, True])
def test_a_still_page_is_not_asked_to_move(studio, drafted, has_a_period_golden):
    if has_a_period_golden:
        give_an_image(studio, "windows-xp")
    gate = drafted({"index.html": STILL})[1].gate
    assert gate.screen.painting and not gate.screen.moving and gate.has_positive_sign


def test_a_sound_piece_is_asked_for_sound_alone(studio, drafted):
    works.make("puredata", studio.folder / "work")
    gate = drafted()[1].gate
    assert gate.sound == "audible" and not (gate.screen.painting or gate.screen.moving)


def test_a_script_that_execs_is_known_by_what_it_starts(drafted):
    assert drafted({"run.sh": "#!/bin/sh\nexec xeyes -geometry 400x400\n"})[1].gate.process == "xeyes"


def test_a_page_with_a_movie_goes_to_ruffle(drafted):
    files = {"index.html": '<html><embed src="a.swf" type="application/x-shockwave-flash">', "a.swf": works.swf(False)}
    assert drafted(files)[1].artwork.player.use == "ruffle"


def test_an_open_question_leaves_only_the_entry_to_do_and_an_answer_settles_it(studio, drafted):
    made, manifest = drafted({"one.com": b"\xeb\xfe", "two.com": b"\xeb\xfe"})
    assert made.entries == ("one.com", "two.com") and manifest.artwork.entry.is_undecided
    assert manifest.artwork.player.use == "dosbox"
    assert studio.apply(made.manifest, expect=1)["actions"] == []
    made, manifest = drafted(name="answered", entry="TWO.COM")
    assert manifest.artwork.entry.path == "two.com" and not made.questions


def test_where_no_player_can_the_draft_says_why(drafted):
    made, manifest = drafted({"demo.adf": b"DOS\0".ljust(901120, b"\0")})
    assert manifest.base == "auto" and "none of the players opens demo.adf" in made.notes[0]
    assert "Kickstart" in made.notes[1]


def test_auto_is_the_autopsys_choice_with_its_settings(studio):
    studio.write(
        "work/index.html", "<html><p>Un \u00e9t\u00e9 \u00e0 la f\u00eate, tr\u00e8s t\u00f4t".encode("cp1252")
    )
    studio.run("autopsy", "work", "--name", "work")
    spec = studio.want(studio.manifest(base="auto", artwork={"source": "work", "player": "auto"})).spec
    assert spec.golden.id == "linux-desktop-with-browser" and "--encoding=windows-1252" in spec.player.argv


def test_a_manifest_with_no_player_that_cannot_run_is_told_of_one(studio):
    studio.write("a.swf", making.swf())
    manifest = studio.manifest(base="windows-xp", artwork={"source": "a.swf", "entry": "a.swf"})
    assert studio.apply(manifest, expect=1)["warnings"] == [
        "Ruffle may run it: try `base: linux-desktop` and `player: ruffle` under artwork"
    ]
