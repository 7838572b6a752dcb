"""The page in real Chromium, on works that need no machine."""

import pytest

from reconciler.workbench import backups, records
from tests.accessibility import violations
from tests.serving import browser, served

pytestmark = pytest.mark.full

REPORT = {"state": "converged", "problems": [], "signed_off_by": [], "gate": {"promotable": True, "reasons": []}}


@pytest.fixture
def page(studio):
    records.note(studio.session, str(studio.manifest("rain", "bare-pc")), "Came on a CD", None, [])
    with served(studio) as api, browser(viewport={"width": 1280, "height": 800}) as opened:
        opened.goto(f"{api.url}/#token={api.token}")
        yield opened


def press(page, label):
    page.get_by_role("button", name=label, exact=True).press("Enter")


def call(page, module, function, *arguments):
    script = f"async given => (await import('/page/{module}.js')).{function}(...given)"
    return page.evaluate(script, list(arguments))


def test_a_backup_that_fails_behind_ones_back_is_told_of(studio, page):
    drive = studio.session.context("rain").drive
    backups.backup(studio.session, studio.folder / "safe")
    page.get_by_text("Backups and audits").click()
    with drive.locked():
        press(page, "Back up…")
        page.get_by_label("Folder").fill("safe")
        page.keyboard.press("Enter")
        press(page, "Hide")
        page.get_by_role("link", name="rain").click()
        page.get_by_role("link", name="reconcile").click()
        page.get_by_label("Progress").get_by_text("Backing up…").wait_for()
        page.get_by_role("link", name="Add a work").click()
        page.get_by_text("Drop the work here").wait_for()
        drive.journal.path.write_text(drive.journal.path.read_text().replace("a CD", "an LP"))
    page.locator("#toasts [data-tone=bad]").get_by_text("Mend from a backup").wait_for()
    assert violations(page, "a failure elsewhere") == []


def test_a_job_is_found_again_after_a_dropped_request(studio, page):
    page.get_by_text("Backups and audits").click()
    page.route("**/job_show*", lambda route: route.abort(), times=1)
    with studio.session.context("rain").drive.locked():
        with page.expect_response("**/job_show*"):  # the second, since the first gets none
            press(page, "Audit all")
        page.get_by_text("Auditing…").wait_for()
    page.get_by_label("Progress").get_by_text("none is damaged").wait_for()


def test_the_history_names_the_person_at_the_page_and_a_rename_keeps_an_edit(studio, page):
    page.get_by_label("Working as").fill("Bo Curator")
    page.reload()
    page.get_by_role("link", name="rain").click()
    page.get_by_role("link", name="Manifest").click()
    page.locator(".CodeMirror").click()
    page.keyboard.press("Control+End")
    page.keyboard.type("\n# From the artist")
    page.get_by_role("link", name="Record").click()
    press(page, "Rename…")
    press(page, "Save it")
    page.get_by_label("New name").fill("snow")
    page.keyboard.press("Enter")
    page.locator("#toasts").get_by_text("It is now called snow. It has no machine").wait_for()
    page.get_by_role("heading", name="snow").wait_for()
    assert "# From the artist" in (studio.folder / "rain.yaml").read_text()
    assert {each.by for each in list(records.history(studio.session, "snow"))[2:]} == {"Bo Curator"}


def test_a_private_item_is_listed_and_closed_privately(studio, page):
    records.note(studio.session, "rain", "", None, ["Revalue it"], private=True)
    page.get_by_role("link", name="rain").click()
    page.get_by_role("link", name="Record").click()
    press(page, "Done")
    page.get_by_text("Done: Revalue it").wait_for()
    assert list(records.history(studio.session, "rain"))[-1].is_private
    assert not page.get_by_role("button", name="Done").count()


def test_a_restore_is_as_good_as_its_worst_work(page):
    failed = REPORT | {"name": "b", "state": "failed", "gate": {"reasons": ["the screen is blank"]}}
    waiting = REPORT | {
        "name": "c",
        "problems": ["awaiting sign-off"],
        "gate": {"awaits_sign_off": True, "reasons": []},
    }
    tone, text = call(page, "outcomes", "outcomeOf", "restore", {"artworks": [REPORT | {"name": "a"}, failed]})
    assert tone == "bad" and "b are restored. The work does not run as it should.\nThe screen is blank." in text
    assert call(page, "outcomes", "outcomeOf", "restore", {"artworks": [waiting]})[0] == "good"


def test_a_command_is_called_by_a_controls_name_only_if_that_does_the_same(page):
    for said, shown in {
        "run `reconcile audit rain --mend-from /a disk`": "press “Mend from a backup, on the wall”",
        "run `reconcile audit`": "press “Audit, under Record”",
        "run `reconcile approve rain --by NAME`": "press “Sign off”",
        "`rescue restore rain 2`": "“Restore, under Keeping”",
        "`apply --upgrade`": "`apply --upgrade`",
        "`destroy --discard`": "`destroy --discard`",
    }.items():
        assert call(page, "words", "worded", said) == shown
