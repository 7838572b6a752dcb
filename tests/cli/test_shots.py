"""Where a screenshot may be written."""

import pytest
from PIL import Image

from reconciler.workbench import screens


@pytest.mark.parametrize("group", ["screen", "guest"])
def test_a_shot_is_not_written_over_a_picture_that_bears_the_artworks_name(studio, group):
    Image.new("RGB", (4, 4), "red").save(theirs := studio.folder / "work.png")
    assert "work.png: already exists" in studio.run(group, "shot", "work", expect=2).stderr
    assert Image.open(theirs).getpixel((0, 0)) == (255, 0, 0)


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a"])
def test_a_shot_replaces_an_earlier_one(tmp_path, name):
    for width in (4, 8):
        screens.check_place(tmp_path / name)
        screens.save(Image.new("RGB", (width, 4)), tmp_path / name)
    assert Image.open(tmp_path / name).size == (8, 4)


@pytest.mark.parametrize("name", ["a.psd", "a.txt"])
def test_a_shot_in_another_format_is_refused(studio, name):
    assert "end its name in .png or .jpg" in studio.run("screen", "shot", "work", "-o", name, expect=2).stderr
