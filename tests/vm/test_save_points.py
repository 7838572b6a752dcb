import codecs
import json
import os
import subprocess

import pytest

from tests.studio import kinds


@pytest.mark.full
def test_save_points_are_made_compared_and_restored_apart_from_the_users_own_repository(studio, pond):
    subprocess.run(["git", "init", "-q"], cwd=studio.folder, check=True)
    studio.write("global", "[commit]\ngpgsign = true\n[core]\nautocrlf = true\n[user]\nuseConfigOnly = true")
    studio.env |= {"GIT_DIR": str(studio.folder / ".git"), "GIT_CONFIG_GLOBAL": str(studio.folder / "global")}
    theirs = sorted(studio.folder.glob(".git/**/*"))
    studio.write("shim/manifest.yaml", "id: shim")
    studio.write("shim/.gitattributes", "* text")
    code = studio.write("shim/plugin.py", b"def setup(registry):\r\n    pass\r\n")
    manifest = pond(plugins=["shim"])
    first = manifest.read_text(), code.read_bytes()

    def commits():
        return [each["commit"] for each in studio.json("save-point", "list", "pond")["save_points"]]

    assert [action["kind"] for action in studio.apply(manifest)["actions"]][-2:] == ["snapshot", "save-point"]
    studio.run("gate", "pond"), studio.run("save-point", "make", "pond")
    [original] = commits()

    assert kinds(studio.apply(pond(plugins=["shim"], gate={"holds": 1.1}))) == ["gate"]
    studio.run("note", "pond", "the rings are right")
    studio.run("save-point", "make", "pond", "-m", "With a note")
    difference = studio.run("save-point", "diff", "pond", original[:7], commits()[0]).stdout
    assert len(commits()) == 3 and '+  "holds": 1.1' in difference and "the rings are right" in difference

    manifest.write_text("broken: ["), code.write_text("unsaved work")
    difference = studio.run("save-point", "diff", "pond", original).stdout
    assert "+broken: [" in difference and "+unsaved work" in difference and "outcome.json" not in difference
    earlier = studio.json("save-point", "restore", "pond", original)["earlier"]
    assert (manifest.read_text(), code.read_bytes()) == first
    studio.run("save-point", "restore", "pond", earlier, "-o", "aside")
    assert (studio.folder / "aside/plugins/shim/plugin.py").read_text() == "unsaved work"

    written = studio.json("save-point", "restore", "pond", original, "-o", "whole")["written"]
    assert not any(name.endswith(".img") for name in written)
    assert json.loads((studio.folder / "whole/outcome.json").read_text())["snapshot"].startswith("ready-")
    assert "is not a save-point" in studio.run("save-point", "diff", "pond", "HEAD", expect=2).stderr
    assert sorted(studio.folder.glob(".git/**/*")) == theirs


def test_a_restore_gives_back_the_very_files_and_reaches_no_others(studio, pond):
    studio.write("shim/manifest.yaml", "id: shim"), studio.write("shim/plugin.py", "def setup(registry): pass")
    script, stranger = studio.write("shim/run.sh", "saved"), studio.write("lib/shim/run.sh", "another's")
    script.chmod(0o755)
    link = pond(plugins=["shim"])
    as_saved = codecs.BOM_UTF8 + link.read_bytes().replace(b"\n", b"\r\n")
    link.unlink(), link.symlink_to(studio.write("lib/pond.yaml", as_saved))
    studio.apply(link)
    commit = studio.json("save-point", "list", "pond")["save_points"][0]["commit"]

    def restore(*options, expect=0):
        return studio.run("save-point", "restore", "pond", commit, *options, expect=expect).stderr

    assert "never changed" in restore("-o", "shim/old", expect=2)
    link.write_text("edited"), script.unlink(), script.symlink_to(stranger)
    assert "behind a link" in restore(expect=2) and link.read_text() == "edited"
    script.unlink(), restore()
    assert (link.read_bytes(), script.read_text(), stranger.read_text()) == (as_saved, "saved", "another's")
    assert os.access(script, os.X_OK)

    (studio.home / "drives/pond/save-points.git/refs/heads/main").write_text("")
    assert "no longer names a save-point" in studio.run("save-point", "list", "pond", expect=3).stderr
