import contextlib
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reconciler import intake
from reconciler.errors import InvalidInput
from tests.intake import making


def seeds_in(root):
    members = {**making.WORK, "._index.html": making.sidecar()}
    work = making.folder(root / "work", members)
    making.saved(root / "disc.bin", making.raw_sectors(making.iso(work, "-r")))
    return {
        "zip": making.zipped(members, 0),
        "bag": making.tarred(*making.bag({"a": b"1"}).items()),
        "tar": making.tarred(*members.items()),
        "joliet": making.iso(work, "-J", "-XA", "-apple", "--osx-double"),
        "hybrid": making.iso(work, "-r", "-hfs", "-part", "--osx-double"),
        "cue": b'FILE "disc.bin" BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nINDEX 01 00:00:29\n',
    }


def assert_whole_or_nothing(source):
    with tempfile.TemporaryDirectory() as folder:
        out, inventory = Path(folder, "out"), None
        with contextlib.suppress(InvalidInput):
            inventory = intake.unpack(source, out)
        assert list(out.parent.iterdir()) == ([out] if inventory else [])
        if inventory:
            assert intake.Inventory.model_validate_json(inventory.model_dump_json()) == inventory
            files = [member for member in inventory.members if member.kind in ("file", "program")]
            assert all((out / member.path).stat().st_size == member.size for member in files)


@pytest.fixture(scope="module")
def seeds(tmp_path_factory):
    root = tmp_path_factory.mktemp("seeds")
    return root, {
        kind: (data, [place for place, byte in enumerate(data) if byte]) for kind, data in seeds_in(root).items()
    }


@pytest.mark.parametrize("kind", ["zip", "bag", "tar", "joliet", "hybrid", "cue"])
@given(random=st.randoms(use_true_random=True))
def test_a_harmed_container_is_unpacked_whole_or_refused(seeds, kind, random):
    root, (seed, places) = seeds[0], seeds[1][kind]
    data = bytearray(seed)
    for place in random.sample(places, random.randint(1, 8)):
        data[place] = random.randrange(256)
    assert_whole_or_nothing(making.saved(root / "harmed", data))


@given(st.lists(st.lists(st.sampled_from(["a", "A", "._a", "._._a", "a~1", "__MACOSX", "."]), max_size=3), max_size=8))
def test_no_member_is_lost_whatever_the_names(paths):
    members = [("/".join(["top", *path]), making.sidecar(bytes([number]))) for number, path in enumerate(paths)]
    with tempfile.TemporaryDirectory() as folder:
        try:
            _, got = making.unpacked(making.saved(Path(folder, "a.zip"), making.zipped(members)))
        except InvalidInput as error:
            assert "the name that a resource fork needs" in str(error)
        else:
            assert sorted(filter(None, got.values())) == [data for _, data in members]
