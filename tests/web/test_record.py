"""The collection's record over the API and MCP, on works that have only notes."""

import json

import pytest

from reconciler.workbench import backups, records
from tests.serving import as_agent, served
from tests.studio import Studio


def accession(studio, title, text="Came on a CD", *, private=False):
    studio.write(f"{title}/index.html", title)
    about = {"title": title, "accession": title}
    path = studio.manifest("rain", "auto", about=about, artwork={"source": title})
    if text:
        records.note(studio.session, str(path), text, None, [], private=private)
    return path


@pytest.fixture
def api(studio):
    accession(studio, "Old")
    with served(studio) as made:
        yield made


def test_a_reused_name_gives_neither_work_what_is_the_others(studio, api):
    manifest = accession(studio, "New", text=None)
    assert api.get("note_list", name="rain") == []
    api.post("note", name="rain", text="Came by post")
    cards = [(each["name"], each["title"], each["retired"]) for each in api.get("collection", wait=50)["artworks"]]
    old = cards[1][0]
    assert cards == [("rain", "New", False), (old, "Old", True)]
    assert [api.get("status", name=old)[key] for key in ("name", "title", "retired")] == [old, "Old", True]
    assert [each["text"] for each in api.get("note_list", name=old)] == ["Came on a CD"]
    written = manifest.read_text()
    for operation in ("manifest_show", "validate", "gate_show"):
        assert 'now names "rain"' in api.get(operation, 422, name=old)["problems"][0]
    assert 'now names "rain"' in api.post("apply", "failed", name=old, rebuild=True)
    assert 'now names "rain"' in api.post("manifest_edit", "failed", name=old, set={"name": old})
    assert manifest.read_text() == written


def test_a_name_that_was_changed_in_an_editor_waits_for_a_rename(studio, api):
    manifest = studio.folder / "rain.yaml"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"name": "snow"}))
    status = api.get("status", name="rain")
    assert (status["name"], status["state"]) == ("rain", "blocked") and "rename rain snow" in status["problems"][0]
    api.post("rename", name="rain", called="snow")
    assert [each["name"] for each in api.get("collection")["artworks"]] == ["snow"]


def test_damage_fails_a_backup_and_an_audit_which_keep_their_results(studio, api):
    api.post("note", name="rain", text="Looked at")
    api.post("backup", folder="safe")
    journal = studio.session.context("rain").drive.journal.path
    journal.write_text(journal.read_text().replace("Came on a CD", "Came on a LP"))
    for operation, body in {"backup": {"folder": "safe"}, "audit": {}}.items():
        answer = api.http.post(f"/api/{operation}?wait=50", json=body)
        job = answer.json()
        assert (answer.status_code, job["state"], job["error_code"]) == (409, "failed", 1)
        assert "rain" in job["problems"][0] and job["result"]["artworks"][0]["name"] == "rain"
    assert api.post("audit", folder="safe")["artworks"][0]["mended"]


def test_a_job_is_recorded_under_the_name_that_its_caller_gives(api):
    job = api.http.post("/api/suspend?wait=50&by=Bo+Curator", json={"name": "rain"}).json()
    assert job["by"] == api.get("history", name="rain")["entries"][-1]["by"] == "Bo Curator"


def test_an_argument_in_the_query_of_a_post_is_not_passed_over(api):
    answer = api.http.post("/api/note?private=true", json={"name": "rain", "text": "Insured for 40000"})
    assert (answer.status_code, answer.json()["problems"]) == (
        422,
        ["private: is in the query; put it in the JSON body"],
    )
    assert len(api.get("note_list", name="rain")) == 1


def test_an_agent_is_told_of_a_jobs_warnings(studio):
    accession(studio, "Old")
    backups.backup(studio.session, studio.folder / "safe")
    studio.write("safe/artworks/rain.json", "{")
    with as_agent(studio) as model:
        _, warnings = model.call("backup", folder="safe").content
    assert json.loads(warnings.text)["warnings"][0].startswith("rain: the backup's list was damaged")


def test_an_agent_is_given_no_backup_as_a_part_of_a_larger_folder(studio):
    accession(studio, "Old", "Insured for 40000", private=True)
    (studio.folder / "store").mkdir()
    backups.backup(studio.session, studio.folder / "store/safe")
    with as_agent(studio) as model:
        for tool, arguments in {
            "init": {"source": "store"},
            "autopsy": {"source": "store"},
            "manifest_edit": {"name": "rain", "set": {"artwork.source": "store"}},
            "guest_push": {"name": "rain", "source": "store", "target": "/tmp"},
        }.items():
            assert "private notes" in model.refused(tool, **arguments)
        assert "begins no backup" in model.refused("backup", folder="Old/safe")
        assert model.use("workspace_list", source="store")


def test_an_agent_gets_the_end_of_the_report_on_a_work_with_many_files(studio):
    for number in range(400):
        studio.write(f"Old/page {number}.html", str(number))
    accession(studio, "Old")
    with as_agent(studio) as model:
        page = model.call("report", name="rain").content[0].text
    assert "Came on a CD" in page and "There are 381 more" in page and "left out" not in page


def test_a_backup_on_another_disk_is_told_how_to_be_allowed(api, tmp_path):
    assert "RECONCILE_BACKUPS=" in api.post("backup", "failed", folder=str(tmp_path / "disk"))


def test_a_colleagues_notes_are_listed_for_a_work_that_has_no_drive_here(studio, tmp_path):
    accession(studio, "Old")
    studio.run("share")
    with served(Studio(studio.folder, tmp_path / "their home")) as theirs:
        assert [each["text"] for each in theirs.get("note_list", name="rain")] == ["Came on a CD"]
