"""Putting a learned gate into a manifest that has a person's own."""

import pytest

from reconciler import files
from reconciler.drive.folder import Learned
from reconciler.errors import InvalidInput
from reconciler.workbench import learning

HEAD = "version: 1\nname: rain\nbase: bare-pc\ngate:\n"


def written_over(studio, gate):
    manifest = studio.write("rain.yaml", HEAD + gate)
    draft = Learned(fields={"screen.shows": ["Rain"]}, notes=())
    files.write_text(studio.session.on_record(str(manifest)).drive.learned, draft.model_dump_json())
    learning.write(studio.session, "rain")
    return studio.want(manifest).gate


def test_old_signs_go_and_what_a_person_has_forbidden_stays(studio):
    gate = written_over(studio, "  sound: silent\n  screen: {moving: false, size: 800x600}\n")
    assert (gate.sound, gate.screen.moving, gate.screen.size, gate.screen.shows) == ("silent", False, None, ("Rain",))


def test_nothing_is_written_through_an_anchor(studio):
    with pytest.raises(InvalidInput, match=r"rain.yaml:6:3: shares fields"):
        written_over(studio, gate := "  screen: &same {shows: [Title]}\n  at_start: {screen: *same}\n")
    assert (studio.folder / "rain.yaml").read_text() == HEAD + gate
