"""Where a bundle may go, and that nothing else goes into one."""

import pytest


@pytest.mark.parametrize(
    "command", ["bundle export work -o lent/data/new", "apply . --report lent", "screen shot work -o lent/a.png"]
)
def test_nothing_is_written_into_a_bundle(studio, command):
    studio.write("lent/bagit.txt", ""), studio.write("lent/data/bundle.json", "")
    assert "lies inside the bundle" in studio.run(*command.split(), expect=2).stderr


def test_a_bundle_does_not_take_the_place_of_the_current_folder(studio):
    assert "is the current folder" in studio.run("bundle", "export", "work", "-o", ".", expect=2).stderr


def test_what_a_killed_export_has_left_is_pointed_out_and_stays(studio):
    left = studio.write("out/.partial-0123456789ab/data/manifest.yaml", "")
    said = studio.run("bundle", "export", "work", "-o", "out/new", expect=2).stderr
    assert "out/.partial-0123456789ab is an unfinished export" in said and left.exists()
