"""Each player on a real guest, with works written here."""

import json
import subprocess
import wave
from pathlib import Path

import pytest

from reconciler.screen import pixels
from tests.intake.making import iso, raw_sectors
from tests.players import works
from tests.studio import ROOT, kinds, steps
from tests.vm.conftest import WORKS

CAUSES = {
    "browser": ("index.html is cut short", "the well is dry"),
    "dosbox": ("BARS.EXE is cut short", "error level 3, saying: the well is dry"),
    "java": ("ClassFormatError", "the well is dry"),
    "processing-js": ("the sketch is cut short", "the sketch stopped at TypeError"),
    "puredata": ("tones.pd is cut short", "it ended by itself"),
    "python2": ("Error", "the well is dry"),
    "ruffle": ("square.swf is cut short", "the movie has quit"),
    "scummvm": ("SQUARE.DIR is cut short", "Finished playback"),
    "terminal": ("SyntaxError", "the well is dry"),
    "vrml": ("Parser error", "the well is dry"),
    "wine": ("square.scr is cut short", "Unhandled page fault"),
}
"""What the verdict says of a work that is cut short, and of one that dies."""
pytestmark = pytest.mark.timeout(1800)


def played(studio, player, entry, gate=None, *, name="work", expect=0, artwork=None, **fields):
    artwork = {"source": "work", "entry": entry, "player": player} | (artwork or {})
    manifest = studio.manifest(name, artwork=artwork, gate=gate or {"playing": True}, **fields)
    return studio.apply(manifest, expect=expect)


def reason_in(report):
    return " / ".join(report["gate"]["reasons"])


def plays_until_it_is_cut_short(studio, id):
    folder, (cut_short, _) = studio.folder / "work", CAUSES[id]
    entry = works.make(id, folder)
    report = played(studio, id, entry, {"playing": True, **works.signs_of(id)})
    stand_in = report["gate"]["played"]
    assert stand_in["player"] == id and stand_in["version"][0].isdigit() and stand_in["original"]
    evidence = json.loads(Path(report["evidence"], "evidence.json").read_text())
    assert evidence["verdict"]["played"] == stand_in and evidence["caveats"][f"player {id}"]

    victim = folder / ("Square.class" if id == "java" else entry)
    victim.write_bytes(victim.read_bytes()[: victim.stat().st_size * 11 // 20])
    assert cut_short in reason_in(played(studio, id, entry, expect=1))
    return entry


def test_a_work_plays_and_one_that_is_cut_short_fails_with_the_cause(studio, player):
    """The slow test below does this, and more, for every player."""
    player("browser")
    plays_until_it_is_cut_short(studio, "browser")


@pytest.mark.full
@pytest.mark.parametrize("id", CAUSES)
def test_a_work_plays_and_one_that_is_cut_short_missing_or_dying_fails_with_the_cause(studio, player, id):
    player(id)
    entry, (_, dying) = plays_until_it_is_cut_short(studio, id), CAUSES[id]

    absent = f"/opt/work/absent{Path(entry).suffix}"
    assert f"{absent} is missing" in reason_in(played(studio, id, absent, expect=1))

    works.make(id, studio.folder / "work", dies=True)
    patient = {"playing": True, "holds": 60}  # it dies after two seconds by its own clock, which may run slowly
    assert dying in reason_in(played(studio, id, entry, patient, expect=1))


@pytest.mark.full
def test_a_site_is_served_under_its_own_name_with_its_scripts_in_any_letter_case(studio, player):
    player("browser")
    studio.write("old/gone.js", "console.log('the archive has answered')")
    studio.write("work/Pictures/Count.PHP", "<? echo 'console.log(\"PHP counts ' . ($_GET['n'] + 1) . '\")';")
    studio.write(
        "work/cgi-bin/greet.pl", '#!/old/perl5\nprint "Content-Type: text/html\\n\\n<h1>Perl greets you</h1>";'
    )
    scripts = ("http://garden.example.net/art/pictures/count.php?n=41", "/gone.js")
    studio.write(
        "work/index.html",
        "".join(f'<script src="{each}"></script>' for each in scripts).encode()
        + "<script>console.log(location.href + ' \u96e8 falls'); open('cgi-bin/greet.pl', '', 'width=500,height=200')"
        "</script><h1 style='margin-top: 600px'>The garden</h1>".encode("shift_jis"),
    )
    replay = {"use": "dead-host-archive-replay", "with": {"host": "garden.example.net", "archive": "old"}}
    said = ["PHP counts 42", "the archive has answered", "http://garden.example.net/art/index.html \u96e8 falls"]
    gate = {"playing": True, "output": {"shows": said}, "screen": {"shows": ["The garden", "Perl greets you"]}}
    use, url = {"use": "browser", "with": {"encoding": "shift_jis"}}, {"url": "http://garden.example.net/art/"}
    played(studio, use, "index.html", gate, artwork=url, techniques=[replay])


@pytest.mark.full
def test_a_page_that_only_seems_to_be_there_fails(studio, player):
    player("browser")
    ticking = "<script>setInterval(function () {}, 50); requestAnimationFrame(function () { well.dry() })</script>"
    pages = {
        f"<h1>A caption</h1>{ticking}": "its animation stopped at ReferenceError",
        "<h1>A caption</h1><canvas></canvas><script src=gone.js></script>": "its canvas stays empty",
        "<frameset cols=*,*><frame src=a.html><frame src=b.html></frameset>": "the page is empty: /a.html is missing",
        '<meta http-equiv=refresh content="1; url=c.html">Wait': "the page is empty: /c.html is missing",
    }
    for page, cause in pages.items():
        studio.write("work/index.html", page)
        assert cause in reason_in(played(studio, "browser", "index.html", expect=1))


@pytest.mark.full
@pytest.mark.parametrize("engine", ["light", "new"])
def test_a_pages_sound_plays_unasked(studio, player, engine):
    player("browser")
    with wave.open(str(studio.write("work/tone.wav", b"")), "wb") as tone:
        tone.setparams((1, 1, 8000, 0, "NONE", ""))
        tone.writeframes((b"\x20" * 10 + b"\xe0" * 10) * 4000)
    studio.write("work/index.html", '<body><bgsound src="tone.wav" loop=infinite>A tone')
    played(studio, {"use": "browser", "with": {"engine": engine}}, "index.html", {"playing": True, "sound": "audible"})


@pytest.mark.full
@pytest.mark.parametrize("engine", ["light", "new"])
def test_an_address_that_only_an_archive_answers_is_opened_and_nothing_else_is_called(studio, player, engine):
    player("browser")
    studio.write("old/index.html", "<h1>Only in the archive</h1>")
    replay = {"use": "dead-host-archive-replay", "with": {"host": "gone.example.net", "archive": "old"}}

    def apply(url, expect):
        artwork = {"player": {"use": "browser", "with": {"engine": engine}}, "url": url}
        gate = {"playing": True, "screen": {"shows": "Only in the archive"}}
        return studio.apply(studio.manifest(artwork=artwork, gate=gate, techniques=[replay]), expect=expect)

    calls = Path(apply("https://gone.example.net/", 0)["evidence"], "network.txt").read_text().splitlines()
    assert calls and all("gone.example.net" in each for each in calls)
    assert "the status 404" in reason_in(apply("http://gone.example.net/other.html", 1))


@pytest.mark.full
def test_the_dos_example_goes_from_init_to_a_fat_bundle_that_plays_in_an_empty_home(studio, player, gallery):
    player("dosbox")
    example = ROOT / "examples/ripples"
    subprocess.run(["nasm", "-o", studio.folder / "again.com", example / "ripples.asm"], check=True)
    assert (studio.folder / "again.com").read_bytes() == (example / "RIPPLES.COM").read_bytes()
    studio.run("init", example)
    report = studio.apply("ripples.yaml", expect=1)
    assert report["state"] == "blocked" and "build-golden" not in kinds(report), report
    screen = pixels.load(Path(report["screenshot"]))
    left, top, right, bottom = pixels.changed_region(screen, pixels.blank_like(screen))
    assert (left, right) == (192, 832) and 144 <= top < bottom <= 624  # centred, and with no frame or pointer
    studio.run("approve", "ripples", "--by", "a conservator")
    bundle = Path(studio.json("bundle", "export", "ripples", "--kind", "fat")["path"])
    assert "stood in for a PC with MS-DOS" in (bundle / "data/report.html").read_text()
    gallery.env["RECONCILE_DEBIAN_MIRROR"] = "http://127.0.0.1:9/"
    gallery.run("bundle", "import", bundle)
    stand_in = gallery.report("status", "ripples")["gate"]["played"]
    assert (stand_in["player"], stand_in["settings"]["cycles"]) == ("dosbox", "386")


@pytest.mark.full
def test_dosbox_has_its_discs_and_a_players_process_is_no_sign(studio, player):
    player("dosbox")
    for word, image in (("first", "work/discs/one.iso"), ("second", "two.iso")):
        studio.write(f"{word}/NOTE.TXT", f"the {word} disc\r\n")
        (studio.folder / image).parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["genisoimage", "-quiet", "-o", image, word], cwd=studio.folder, check=True)
    works.make("dosbox", studio.folder / "work")
    studio.write("work/a long name.bat", "@type D:\\NOTE.TXT\r\n@type E:\\NOTE.TXT\r\n@WAIT\r\n")
    studio.write("work/WAIT.COM", b"\xb4\x00\xcd\x16\xc3")
    use = {"use": "dosbox", "with": {"cycles": 286, "discs": ["discs/one.iso"]}}
    artwork = {"media": [{"file": "two.iso", "as": "cdrom"}]}
    gate = {"screen": {"shows": ["the first disc", "the second disc"]}}
    played(studio, use, "a long name.bat", gate, artwork=artwork)
    report = played(studio, use, "a long name.bat", {"process": "dosbox"}, artwork=artwork, expect=1)
    assert "add `playing: true`" in reason_in(report)
    works.make("dosbox", studio.folder / "work", dies=True)
    played(studio, "dosbox", "BARS.EXE", {"exit_code": 3})


@pytest.mark.full
def test_a_movie_plays_from_a_projector_and_from_a_page(studio, player):
    player("ruffle")
    movie, gate = works.swf(False), {"playing": True, "screen": {"moving": True}}
    studio.write("work/show.exe", b"MZ".ljust(4000) + movie + b"\x56\x34\x12\xfa" + len(movie).to_bytes(4, "little"))
    assert played(studio, "ruffle", "show.exe", gate)["gate"]["played"]["stated_rate"] == 10
    studio.write("work/Square.swf", movie)
    studio.write("work/index.html", '<h1>A square</h1><embed src="square.SWF" width=400 height=300>')
    played(studio, "ruffle", "index.html", gate)


@pytest.mark.full
def test_a_java_application_plays_from_its_jar(studio, player):
    player("java")
    works.make("java", studio.folder / "classes")
    (studio.folder / "work").mkdir()
    subprocess.run(["jar", "cfe", "work/a.jar", "Square", "-C", "classes", "."], cwd=studio.folder, check=True)
    played(studio, "java", "a.jar", {"playing": True, "screen": {"moving": True}})


@pytest.mark.full
def test_a_16_bit_windows_program_plays(studio, player):
    player("wine")
    (studio.folder / "work").mkdir()
    subprocess.run(["nasm", "-o", studio.folder / "work/BOX.EXE", WORKS / "win16.asm"], check=True)
    assert played(studio, "wine", "BOX.EXE")["gate"]["played"]["errors"] == ["Sixteen bits of rain"]


@pytest.mark.full
def test_a_windows_program_plays_though_wines_desktop_is_slow_to_start(studio, player):
    player("wine")
    entry = works.make("wine", studio.folder / "work")
    hold_up = """
        until found=$(grep -sal 'explorer[.]exe./desktop' /proc/[0-9]*/cmdline); do sleep 0.2; done
        pid=$(echo $found | cut -d/ -f3)
        kill -STOP $pid; sleep 15; kill -CONT $pid && echo held up > /opt/held-up
    """
    in_the_background = steps(
        {"write": {"path": "/opt/hold-up.sh", "text": hold_up}},
        {"run": ["env", "-i", "setsid", "-f", "sh", "/opt/hold-up.sh"]},
    )
    played(studio, "wine", entry, techniques=[in_the_background])
    assert studio.pull("work", "/opt/held-up") == "held up\n"


def test_the_gate_reads_all_that_a_work_has_printed(studio, bench):
    script = "echo the tide is in; seq 20000; echo Exception: no moon >&2; seq 20000 >&2; exec sleep 1000"
    studio.apply(bench(script, {"output": {"shows": ["the tide is in", "no moon"]}}))
    report = studio.apply(bench(script, {"process": "sleep", "output": {"never_shows": "Exception"}}), expect=1)
    assert report["gate"]["reasons"] == ['"Exception" is in the work\'s output: Exception: no moon']


@pytest.mark.full
def test_a_golden_extends_an_imported_one_by_steps_and_a_tool_brings_what_it_depends_on(studio, linux_golden):
    own = studio.json("golden", "show", "linux-desktop")
    parent = {key: value for key, value in own.items() if key not in ("recipe", "built") and value is not None}
    studio.write("goldens/brought.yaml", json.dumps(parent | {"id": "brought"}))
    tool = {"version": 1, "id": "jq", "runtime": {"name": "jq", "version": 1}, "os": "linux", "licence": "MIT"}
    studio.write(
        "tools/jq.yaml", json.dumps(tool | {"source": "Debian", "recipe": {"suite": "bookworm", "packages": "jq"}})
    )
    extension = {"version": 1, "id": "with-jq", "extends": "brought", "hardware": {"memory": "640MiB"}}
    studio.write("goldens/with-jq.yaml", json.dumps(extension | {"steps": [{"install": "jq"}, {"run": "false"}]}))
    manifest = studio.manifest(base="with-jq", techniques=[steps({"run": ["jq", "-n", "1"]})])
    assert "golden import brought" in " ".join(studio.apply(manifest, expect=1)["problems"])
    studio.run("golden", "import", "brought", linux_golden)
    assert "step 2 of with-jq" in " ".join(studio.apply(manifest, expect=1)["problems"])
    studio.write("goldens/with-jq.yaml", json.dumps(extension | {"steps": [{"install": "jq"}]}))
    assert "build-golden" in kinds(studio.apply(manifest))
    assert studio.apply(manifest)["actions"] == []


@pytest.mark.full
def test_dosbox_plays_the_audio_track_of_a_disc(studio, player):
    player("dosbox")
    studio.write("tree/NOTE.TXT", "the data track\r\n")
    studio.write("Disc/DATA.BIN", raw_sectors(iso(studio.folder / "tree")))
    studio.write("Disc/Music/two.bin", (b"\0\x40" * 100 + b"\0\xc0" * 100) * (2352 * 75 * 120 // 400))
    files = 'FILE "data.bin" BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\nFILE "music\\two.bin" BINARY\n'
    studio.write("Disc/game.ins", files + "TRACK 02 AUDIO\nINDEX 01 00:00:00\n")
    studio.write("work/go.bat", "@type D:\\NOTE.TXT\r\n@PLAY\r\n")
    subprocess.run(["nasm", "-o", studio.folder / "work/PLAY.COM", WORKS / "cd_audio.asm"], check=True)
    gate = {"sound": "audible", "screen": {"shows": "the data track"}}
    played(
        studio,
        {"use": "dosbox", "with": {"cycles": 286}},
        "go.bat",
        gate,
        artwork={"media": [{"file": "Disc/game.ins", "as": "cdrom"}]},
    )
