import pytest

from reconciler import intake
from reconciler.errors import InvalidInput
from tests.intake.making import contents

RUSSIAN = {"ПРИВЕТ", "привет"}
DISC = {"nimbie.jpg", "readme.txt"}


@pytest.mark.parametrize(
    ("name", "encoding", "files"),
    [
        ("zip/libarchive/filename_cp932.zip", "cp932", {"表だよ/一覧表.txt", "表だよ/漢字.txt"}),
        ("zip/libarchive/filename_cp932.lzh", "cp932", {"表.txt", "漢字.txt"}),
        ("zip/libarchive/filename_cp866.zip", "cp866", RUSSIAN),
        ("zip/libarchive/filename_koi8r.zip", "koi8-r", RUSSIAN),
        ("zip/libarchive/mac_metadata.zip", "utf-8", {"file3", "._file3"}),
        ("zip/yauzl/unicode-path-extra-field.zip", "cp437", {"七个房间.txt"}),
        ("zip/yauzl/sloppy-filenames.zip", "cp437", {"a/txt", "b.txt"}),
        ("zip/ziparchive/Unicode.zip", "utf-8", {"Acc\xe9nt.txt", "F\xf3lder/Nothing.txt"}),
        ("discs/isolyzer/iso9660.iso", "utf-8", DISC),
        ("discs/isolyzer/iso9660_hfs.iso", "mac-roman", DISC | {f"._{name}" for name in DISC}),
        ("discs/isolyzer/hfs.iso", "mac-roman", set()),
        ("discs/libcdio/isofs-m1.cue", "utf-8", {"COPYING", "doc/readme.txt"}),
    ],
)
def test_a_sample_gives_its_files_whether_its_encoding_is_stated_or_not(samples, tmp_path, name, encoding, files):
    for stated in (None, encoding):
        inventory = intake.unpack(samples / name, tmp_path / str(stated), stated)
        assert set(contents(tmp_path / str(stated))) == files
        assert any("collide" in warning for warning in inventory.warnings) == (files == RUSSIAN)
        assert all(member.date.year in range(2002, 2023) for member in inventory.members if member.kind == "file")


@pytest.mark.parametrize("name", ["45_dlx.mac9.sit", "45_dlx.mac9.sit.bin", "45_dlx.mac9.sit.hqx", "651_dlx.mac9.sit"])
def test_stuffit_gives_both_forks_of_every_file(samples, tmp_path, name):
    inventory = intake.unpack(samples / f"stuffit/testfile.stuffit{name}", tmp_path / "out")
    got, sources = contents(tmp_path / "out"), contents(samples / "stuffit/sources")
    members = {member.path: member for member in inventory.members}
    assert {path: got[path] for path in members} == {name: data for name, data in sources.items() if name[0] != "."}
    forks = {path: member.fork_size for path, member in members.items() if member.fork_size}
    assert forks == {"Test Image": 9134, "Test Text": 332, "testfile.PICT": 44549, "testfile.txt": 332}
    # A fork's first 256 bytes and its map hold the file system's scribbles.
    assert got["._testfile.PICT"][-44549:][256:44000] == sources["._testfile.PICT"][-44549:][256:44000]
    assert (members["Test Text"].type, members["Test Text"].creator) == ("TEXT", "ttxt")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("stuffit/testfile.stuffit7_dlx.mac9.sitx", "is StuffIt X"),
        ("discs/isolyzer/iso9660_trunc.iso", "is cut short"),
        ("discs/libcdio/cdda.cue", "has only audio"),
    ],
)
def test_a_sample_that_cannot_be_read_is_refused(samples, tmp_path, name, cause):
    with pytest.raises(InvalidInput, match=f"{name}: {cause}"):
        intake.unpack(samples / name, tmp_path / "out")


@pytest.mark.parametrize("harm", [lambda data: data[:1500], lambda data: data[:1500] + b"xxxx" + data[1504:]])
@pytest.mark.parametrize("name", ["45_dlx.mac9.sit", "45_dlx.mac9.sit.hqx", "651_dlx.mac9.sit"])
def test_harmed_stuffit_is_refused(samples, tmp_path, name, harm):
    (tmp_path / name).write_bytes(harm((samples / f"stuffit/testfile.stuffit{name}").read_bytes()))
    with pytest.raises(InvalidInput, match="get a whole copy"):
        intake.unpack(tmp_path / name, tmp_path / "out")


def test_every_bag_of_the_conformance_suite_gets_its_verdict(samples, tmp_path):
    bags = sorted(samples.glob("bagit/*/*/*"))
    assert len(bags) > 30
    for number, bag in enumerate(bags):
        if bag.parent.name == "invalid":
            with pytest.raises(InvalidInput, match="is not a valid bag"):
                intake.unpack(bag, tmp_path / str(number))
        else:
            inventory = intake.unpack(bag, tmp_path / str(number))
            assert contents(tmp_path / str(number)) == contents(bag / "data")
            assert inventory.warnings or bag.parent.name == "valid"
