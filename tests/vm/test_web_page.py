"""The page, in real Chromium."""

import tarfile
import zipfile
from pathlib import Path

import pytest

from reconciler.deadline import Deadline
from reconciler.workbench import network
from tests.accessibility import violations
from tests.serving import browser, served
from tests.studio import ROOT

pytestmark = pytest.mark.full

GATE = {"holds": 1, "screen": {"shows": "Press any key"}, "signoff": "required"}
TITLE = "<img src=x onerror=fail()> Echo"
HOLD_THE_STATUS = """() => {
  const [plain, held] = [fetch, new Promise(resolve => (window.letGo = resolve))];
  window.fetch = async (url, options) => (url.includes("/status") && (await held), plain(url, options));
}"""
"""As a slow server would."""
LIT = """() => {
    const shown = document.querySelector(".screen canvas, .screen img[src]");
    const pen = new OffscreenCanvas(720, 400).getContext("2d");
    pen.drawImage(shown, 0, 0);
    return pen.getImageData(0, 0, 720, 400).data.filter((value, index) => index % 4 == 0 && value).length;
}"""
PRYING = """<body><script>
    const tried = async attempt => { try { await attempt(); return "allowed" } catch { return "refused" } };
    const attempts = [() => localStorage.token, () => parent.document.title, () => fetch("/"), () => fetch("own.txt")];
    Promise.all(attempts.map(tried)).then(outcomes => document.body.append(outcomes.join(" ")));
</script>"""


def eventually(condition):
    return any(condition() for _ in Deadline(60).tries(every=0.2))


@pytest.mark.parametrize("novnc", ["", "none"], ids=["noVNC", "pictures"])
def test_a_conservator_applies_types_freezes_and_signs_off(studio, sector, monkeypatch, novnc):
    monkeypatch.setenv("RECONCILE_NOVNC", novnc)
    studio.manifest("echo", "bare-pc", artwork=sector("echo"), gate=GATE, about={"title": TITLE})
    with served(studio) as api, browser() as page:
        page.goto(f"{api.url}/#token={api.token}")
        page.get_by_role("link", name=TITLE).press("Enter")
        page.get_by_role("button", name="Bring it up").press("Enter")
        page.get_by_label("Progress").get_by_text("waiting for your sign-off").wait_for()
        assert api.token not in page.url

        page.get_by_role("button", name="Take the controls").click()
        page.locator("[data-state=control]:focus-within").wait_for()
        assert page.locator(".screen canvas").count() == (0 if novnc else 1)
        assert eventually(lambda: page.evaluate(LIT))
        before = page.evaluate(LIT)
        page.keyboard.type("green banana", delay=60)
        assert eventually(lambda: page.evaluate(LIT) > before + 200)
        assert eventually(lambda: "banana" in "".join(api.get("screen_read", name="echo")).replace(" ", ""))
        page.keyboard.press("Shift+Escape")
        assert page.locator(":focus").inner_text() == "Hand back"

        page.get_by_role("button", name="Freeze").click()
        page.locator("[data-state=view]").wait_for()
        page.locator(".heading").get_by_text("awaiting sign-off").wait_for()
        page.get_by_role("button", name="Sign off…").click()
        page.get_by_label("Your name").fill("A. Conservator")
        page.keyboard.press("Enter")
        page.locator(".heading").get_by_text("passed and signed off").wait_for()

        for tab, text in {
            "Evidence": "As the gate saw it",
            "History": "take the controls",
            "Keeping": "frozen by hand",
        }.items():
            page.get_by_role("link", name=tab).click()
            page.get_by_text(text).first.wait_for()


def test_the_gallery_comes_back_after_a_heal_and_a_plugins_page_is_kept_apart(studio, pond, virsh):
    network.new_plugin(studio.folder / "shim", "gone.example.net")
    studio.write("shim/web/index.html", PRYING)
    studio.write("shim/web/own.txt", "its own")
    pond(plugins=["shim"])
    with served(studio) as api, browser() as page:
        api.post("apply", name="pond")
        page.goto(api.url + api.get("link", name="pond"))
        page.locator("[data-state=view]").wait_for()
        virsh("pond").destroy()
        page.get_by_role("heading", name="pond").wait_for()
        api.post("apply", name="pond")
        page.locator("[data-state=view]").wait_for()
        assert eventually(lambda: page.evaluate(LIT))

        page.goto(f"{api.url}/#token={api.token}")
        page.get_by_role("link", name="pond").click()
        page.get_by_role("link", name="Plugins").click()
        page.frame_locator("iframe").get_by_text("refused refused refused allowed").wait_for()
        page.goto(api.url + api.get("link", name="pond", plugin="shim"))
        page.get_by_text("refused allowed refused allowed").wait_for()  # on its own, it is its own parent


def test_a_gate_is_learned_with_one_button_and_regions_are_drawn_on_its_frame(studio, sector):
    manifest = studio.manifest("echo", "bare-pc", artwork=sector("echo"), gate={"screen": {"shows": "any key"}})
    studio.apply(manifest)
    studio.run("screen", "type", "echo", "words that the gate must not learn to ignore")
    with served(studio) as api, browser() as page:
        page.goto(f"{api.url}/#token={api.token}")
        page.get_by_role("link", name="echo").click()
        page.get_by_role("link", name="Gate", exact=True).click()
        page.get_by_role("button", name="Learn the gate…").click()
        page.get_by_label("Seconds to watch").fill("3")
        page.keyboard.press("Enter")
        until_it_says(page, "This gate tells the work from a blank screen")
        page.get_by_label("Progress").get_by_text("has passed its gate").wait_for()
        assert all(width < 40 for _, _, width, _ in studio.want(manifest).gate.screen.matches.ignore)
        box = page.get_by_alt_text("The reference frame").bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] + 5, box["y"] + box["height"] + 5, steps=4)
        page.mouse.up()
        page.get_by_role("link", name="reconcile").click()
        page.get_by_role("link", name="echo").click()
        page.get_by_role("link", name="Gate", exact=True).click()
        page.get_by_role("button", name="Save the regions").click()
        page.get_by_text("The manifest is changed").wait_for()
    assert studio.want(manifest).gate.screen.matches.ignore[-1] == pytest.approx((360, 200, 360, 200), abs=2)


def test_the_page_and_the_report_play_the_clip_beside_the_signed_off_one(studio, pond):
    report = studio.apply(pond(promote="thin"))
    plays = "async video => { video.muted = true; await video.play(); return video.videoWidth > 0 && video.duration }"
    with served(studio) as api, browser() as page:
        page.goto(f"{api.url}/#token={api.token}")
        page.get_by_role("link", name="pond").click()
        page.get_by_role("link", name="Evidence").click()
        assert page.locator("video[src]").evaluate(plays) > 0.5
        page.goto(Path(report["bundle"], "data/report.html").as_uri())
        assert page.locator("video").evaluate(plays) > 0.5

        def both_play():
            page.locator("video[src]").nth(1).wait_for()
            return [each.evaluate(plays) > 0.5 for each in page.locator("video[src]").all()] == [True, True]

        studio.run("approve", "pond", "--by", "A. Conservator")
        studio.apply(pond(machine={"memory": "8MiB"}))
        studio.run("report", "pond", "-o", "report.html")
        page.goto((studio.folder / "report.html").as_uri())
        assert both_play()
        page.goto(f"{api.url}/#/pond/evidence")
        assert both_play()


KEY_LOG = """entry = t.Entry(w)
entry.pack()
entry.focus_force()
def log():
    open("/tmp/typed", "w", encoding="utf-8").write(entry.get())
entry.bind("<KeyRelease>", lambda _: log())
log()
w.mainloop()
"""
LAPTOP = {"viewport": {"width": 1280, "height": 800}}
TABS = "Overview Plan Manifest Gate Evidence Techniques Autopsy Network Files Plugins Record History Keeping"


def press(page, label):
    page.get_by_role("button", name=label, exact=True, disabled=False).press("Enter")


def until_it_says(page, words):
    page.get_by_label("Progress").get_by_text(words).first.wait_for(timeout=900_000)


def open_the_tab(page, tab):
    page.get_by_role("navigation").get_by_role("link", name=tab).press("Enter")
    page.locator(f".panel[data-place$={tab.lower()}]").wait_for()


@pytest.mark.own_home
@pytest.mark.timeout(1800)
def test_a_dos_work_goes_from_a_zip_to_a_signed_off_bundle_by_the_keyboard_alone(studio, player, tmp_path):
    player("dosbox")
    with zipfile.ZipFile(tmp_path / "Night Rain.zip", "w") as archive:
        archive.write(ROOT / "examples/ripples/RIPPLES.COM", "rain/RAIN.COM")
    with served(studio) as api, browser(**LAPTOP) as page:
        page.goto(f"{api.url}/#token={api.token}")
        page.get_by_text("Drop a work on this page").wait_for()
        flaws = violations(page, "empty wall")
        page.get_by_role("link", name="Add a work").press("Enter")
        with page.expect_file_chooser() as asked:
            press(page, "Choose files…")
        flaws += violations(page, "add")
        asked.value.set_files(tmp_path / "Night Rain.zip")
        page.get_by_label("Title").fill("Night Rain")
        flaws += violations(page, "questions")
        press(page, "Add it, and bring it up")
        until_it_says(page, "waiting for your sign-off")
        assert (studio.folder / "originals/night-rain/Night Rain.zip").exists()
        flaws += violations(page, "passed")

        press(page, "Learn the gate…")
        page.get_by_label("Seconds to watch").fill("5")
        flaws += violations(page, "dialog")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Sign it off…").wait_for(timeout=900_000)
        press(page, "Sign it off…")
        page.get_by_label("Your name").fill("A. Conservator")
        page.keyboard.press("Enter")
        until_it_says(page, "signed off by A. Conservator")
        page.get_by_role("dialog").wait_for(state="hidden")  # until then, it would get the key
        press(page, "Make a bundle")
        until_it_says(page, "A fat bundle is made")
        press(page, "Dismiss")
        for tab in TABS.split():
            open_the_tab(page, tab)
            flaws += violations(page, tab)
        with page.expect_download() as download:
            page.get_by_role("link", name="Download", exact=True).press("Enter")
        with tarfile.open(download.value.path()) as packed:
            packed.extractall(tmp_path / "received")
        studio.run("bundle", "verify", next((tmp_path / "received").iterdir()))

        open_the_tab(page, "Files")
        folder = (place := page.get_by_label("A folder in the guest")).input_value()
        place.fill("/no such folder")
        press(page, "Up")
        assert eventually(lambda: place.input_value() == folder.rpartition("/")[0] + "/")
        page.get_by_label("A line for the guest's shell").fill("seq 1 400000; touch made; pwd")
        press(page, "Run")
        page.get_by_text("bytes left out").wait_for()
        page.get_by_role("cell", name="made", exact=True).wait_for()
        said = api.post("guest_run", name="night-rain", command="echo started; sleep 100", within=5)
        assert (said["exit_code"], said["stdout"]) == (124, "started\n")
        page.get_by_role("link", name="reconcile").press("Enter")
        page.get_by_text("passed and signed off").wait_for()
        assert flaws + violations(page, "wall") == []


def test_nothing_typed_is_lost_and_every_tab_follows_the_work(studio, sector):
    disk = sector("echo")["media"][0]["file"]
    text = f"version: 1\nname: echo\nbase: bare-pc\nartwork:\n  media: [{{file: {disk}, as: floppy, boot: true}}]\n"
    manifest = studio.write("echo.yaml", text + "labels: {room: east}\ngate:\n  screen: {shows: any key}\n")
    studio.write("torn.yaml", "name: torn\nbase: bare-pc\nabout: [")
    with served(studio) as api, browser(**LAPTOP) as page:
        page.goto(f"{api.url}/#token={api.token}")
        page.get_by_role("link", name="torn").wait_for()
        page.get_by_label("Label").select_option("room: east")
        page.get_by_role("link", name="torn").wait_for(state="hidden")
        page.get_by_role("link", name="echo").click()
        open_the_tab(page, "Record")
        page.get_by_label("What you found").fill("Half a no")

        open_the_tab(page, "Manifest")
        page.locator(".CodeMirror").click()
        page.keyboard.press("Control+End")
        page.keyboard.type("  hol", delay=50)
        page.get_by_role("option", name="holds").wait_for()
        page.keyboard.press("Enter")
        page.keyboard.type("soon")
        page.locator(".CodeMirror").get_by_text("must be a length of time").wait_for()
        assert violations(page, "error") == []
        for _ in "soon":
            page.keyboard.press("Backspace")
        page.keyboard.type("1")
        manifest.write_text(manifest.read_text() + "about: {title: Someone else}\n")
        page.get_by_role("heading", name="Someone else").wait_for()
        page.get_by_text("has been changed since you began").wait_for()
        press(page, "Apply")
        press(page, "Save it")
        press(page, "Save mine")
        until_it_says(page, "has passed its gate")
        assert manifest.read_text().endswith("  holds: 1")

        page.locator(".CodeMirror").click()
        page.keyboard.press("Control+End")
        page.keyboard.type("  # soon enough")
        page.evaluate(HOLD_THE_STATUS)
        press(page, "Save")
        until_it_says(page, "The manifest is saved")
        press(page, "Apply")
        assert not page.get_by_role("dialog").count()
        page.evaluate("letGo()")
        until_it_says(page, "has passed its gate")

        open_the_tab(page, "Record")
        assert page.get_by_label("What you found").input_value() == "Half a no"
        press(page, "Rename…")
        page.get_by_label("New name").fill("Night Rain")
        page.keyboard.press("Enter")
        page.get_by_role("dialog").get_by_text("with no spaces").wait_for()
        assert page.get_by_label("New name").input_value() == "Night Rain"
        page.keyboard.press("Escape")

        open_the_tab(page, "History")
        studio.run("note", "echo", "From a terminal")
        page.get_by_text("From a terminal").wait_for()
        press(page, "Run the gate")
        open_the_tab(page, "Evidence")
        page.get_by_role("heading", name="Run 2").wait_for()
        page.get_by_label("Beside").select_option("1")
        page.get_by_role("heading", name="Run 1").wait_for()
        assert violations(page, "two runs") == []

        open_the_tab(page, "Plan")
        press(page, "Close…")
        press(page, "Close")
        until_it_says(page, "It is closed")
        press(page, "Open")
        page.get_by_role("button", name="Close…").wait_for()
        open_the_tab(page, "Record")
        press(page, "Audit")
        until_it_says(page, "none is damaged")
        page.locator("[data-state=view]").wait_for()
        assert eventually(lambda: page.evaluate(LIT))


def test_a_german_or_a_french_guest_gets_what_was_typed(studio, bench):
    """The live screen and `screen type` both, checked by what X itself makes of the keys."""
    for layout, typed in {"de": "Zäh @y-ß^", "fr": "Aqê 1,m@"}.items():
        studio.write("work/type.py", "import tkinter as t\nw = t.Tk()\nw.focus_force()\n" + KEY_LOG)
        fields = {
            "machine": {"keyboard": layout},
            "techniques": [{"use": "supply-the-missing-runtime", "with": {"helper": "tk-runtime"}}],
        }
        studio.apply(bench("exec python3 type.py", {"windows": {"shows": "tk"}, "process": "type.py"}, **fields))
        studio.run("screen", "type", "bench", typed)
        with served(studio) as api, browser() as page:
            page.goto(f"{api.url}/#token={api.token}")
            page.get_by_role("link", name="bench").click()
            press(page, "Take the controls")
            page.locator("[data-state=control]:focus-within").wait_for()
            for char in typed:  # from a keyboard that has each of them in the wrong place
                key = {"key": char, "code": "Space" if char == " " else "KeyB"}
                for kind in ("keydown", "keyup"):
                    page.locator(".screen canvas").dispatch_event(kind, key)
            assert eventually(lambda typed=typed: studio.pull("bench", "/tmp/typed") == 2 * typed), studio.pull(
                "bench", "/tmp/typed"
            )
            api.post("controls_release", name="bench")
