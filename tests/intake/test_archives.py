import gzip
import tarfile
import zipfile

import pytest

from reconciler import intake
from reconciler.errors import InvalidInput
from reconciler.intake import spool
from reconciler.intake.readers import sevenzip
from tests.intake import making
from tests.intake.making import DATE, WORK, refusal, run, saved, tarred, unpacked, zipped

SEVEN_ZIP = sevenzip.find_program()
PACKERS = [
    ("zip", ("zip", "-qry", "../packed.", ".")),
    ("zip", ("zip", "-qry", "-Z", "bzip2", "../packed.", ".")),
    ("zip", (SEVEN_ZIP, "a", "-snl", "-tzip", "-mm=Deflate64", "../packed.", ".")),
    ("7z", (SEVEN_ZIP, "a", "-snl", "-t7z", "../packed.", ".")),
    ("tar", ("tar", "-cf", "../packed.", "--format=v7", ".")),
    ("tar", ("tar", "-cf", "../packed.", "--format=pax", ".")),
    *(("tar", ("tar", "-cf", "../packed.", f"--{each}", ".")) for each in ("gzip", "bzip2", "xz", "zstd")),
]


def packed(tmp_path, command):
    work = making.folder(tmp_path / "work", WORK)
    (work / "index.html").chmod(0o755)
    (work / "start").symlink_to("index.html")
    run(*command, cwd=work)
    return next(tmp_path.glob("packed*"))


@pytest.mark.parametrize(("container", "command"), PACKERS)
def test_what_a_real_packer_made_comes_back_with_its_dates_links_and_programs(tmp_path, container, command):
    source = packed(tmp_path, command)
    before = source.read_bytes(), source.stat().st_mtime_ns
    inventory = intake.unpack(source, out := tmp_path / "out")
    assert making.contents(out) == {**WORK, "start": WORK["index.html"]} and (out / "start").is_symlink()
    assert {(out / name).stat().st_mtime for name in (*WORK, "media")} == {DATE}
    assert [member.path for member in inventory.members if member.kind == "program"] == ["index.html"]
    assert (inventory.containers, inventory.warnings) == ((container,), ())
    assert intake.Inventory.model_validate_json(inventory.model_dump_json()) == inventory
    assert (source.read_bytes(), source.stat().st_mtime_ns) == before


@pytest.mark.parametrize("command", [command for container, command in PACKERS if "--bzip2" not in command])
def test_an_archive_that_is_cut_short_is_refused(tmp_path, command):
    source = packed(tmp_path, command)
    whole = source.read_bytes()
    source.write_bytes(whole[: 1536 if len(whole) > 10_000 else -9])
    assert any(words in refusal(source) for words in ("get a whole copy", "is not a folder, an archive"))


def test_tar_under_unix_compress_is_read(tmp_path):
    source = saved(tmp_path / "a.tar", tarred(("a", b"x" * 9000)))
    assert unpacked(saved(tmp_path / "a.Z", run("compress", "-c", source)))[1] == {"a": b"x" * 9000}


@pytest.mark.parametrize(
    "command", [("zip", "-qr0", "../packed.zip", "."), (SEVEN_ZIP, "a", "-mx0", "../packed.7z", ".")]
)
def test_a_flipped_byte_is_refused_by_name(tmp_path, command):
    source = packed(tmp_path, command)
    assert "index.html" in refusal(saved(source, source.read_bytes().replace(b"<p>hello", b"<p>jello")))


def test_damage_that_tarfile_would_take_for_the_end_is_refused(tmp_path):
    whole = tarred(("first", b"1"), ("second", b"2"))
    assert 'after "first"' in refusal(saved(tmp_path / "a.tar", whole.replace(b"second", b"fecund")))
    assert "goes on after its end" in refusal(saved(tmp_path / "a.tar", whole + whole))
    assert "CRC" in refusal(saved(tmp_path / "a.tgz", gzip.compress(whole, 0).replace(b"\x002\x00", b"\x003\x00")))


@pytest.mark.parametrize(
    "command",
    [
        ("zip", "-qr", "-P", "x", "../packed.zip", "."),
        *((SEVEN_ZIP, "a", "-px", f"-mhe={each}", "../packed.7z", ".") for each in ("on", "off")),
    ],
)
def test_an_encrypted_archive_says_so(tmp_path, command):
    assert "is encrypted; unpack it with its password" in refusal(packed(tmp_path, command))


@pytest.mark.parametrize("name", ["../x", "a/../../x", "/x", "..\\x", "C:\\x"])
def test_a_name_that_escapes_is_refused(tmp_path, name):
    assert f'"{name}" leads out' in refusal(saved(tmp_path / "a.zip", zipped({"fine": b"", name: b""})))


@pytest.mark.parametrize("links", [{"l": "/elsewhere"}, {"l": "../x"}, {"here": ".", "l": "here/.."}])
def test_a_link_that_escapes_is_refused(tmp_path, links):
    members = [(name, tarfile.SYMTYPE, target) for name, target in links.items()]
    assert 'the link "l"' in refusal(saved(tmp_path / "a.tar", tarred(*members)))


def test_nothing_is_written_through_a_link(tmp_path):
    source = saved(tmp_path / "a.tar", tarred(("real/a", b"1"), ("l", tarfile.SYMTYPE, "real"), ("l/a", b"2")))
    assert unpacked(source)[1] == {"real/a": b"1", "l/a": b"2"}


def test_a_hard_link_is_a_copy_and_a_pipe_is_reported(tmp_path):
    members = ("a", b"1"), ("b", tarfile.LNKTYPE, "a"), ("pipe", tarfile.FIFOTYPE, "")
    inventory, got = unpacked(saved(tmp_path / "a.tar", tarred(*members)))
    assert got == {"a": b"1", "b": b"1"} and '"pipe" is a device or a pipe' in inventory.warnings[0]
    assert "which it lacks" in refusal(saved(tmp_path / "b.tar", tarred(("b", tarfile.LNKTYPE, "../a"))))


def test_a_bomb_is_refused_by_name(tmp_path, monkeypatch):
    with (tmp_path / "zeros").open("wb") as file:
        file.truncate(2**40)
    run("tar", "-cSf", "a.tar", "zeros", cwd=tmp_path)
    assert '"zeros" takes it past' in refusal(tmp_path / "a.tar")
    monkeypatch.setattr(spool, "ALLOWANCE", 1000)
    for method in (zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2):
        assert '"zeros" takes it past' in refusal(saved(tmp_path / "a.zip", zipped({"zeros": bytes(2**21)}, method)))
    monkeypatch.setattr(spool, "MAX_MEMBERS", 2)
    assert '"c" takes it past 2 members' in refusal(saved(tmp_path / "a.zip", zipped(dict.fromkeys("abc", b""))))


@pytest.mark.parametrize("name", ["a/" * 70 + "x", "x" * 300])
def test_a_path_past_the_limits_is_refused(tmp_path, name):
    assert "past the limits" in refusal(saved(tmp_path / "a.zip", zipped({name: b""})))


def test_members_of_one_name_are_all_kept(tmp_path):
    members = [("a.txt", b"1"), ("a.txt", b"2"), ("a~1.txt", b"3"), ("d", b"4"), ("d/x", b"5"), ("A.txt", b"6")]
    inventory, got = unpacked(saved(tmp_path / "a.zip", zipped(members)))
    assert got == {"a~2.txt": b"1", "a.txt": b"2", "a~1.txt": b"3", "d~1": b"4", "d/x": b"5", "A.txt": b"6"}
    assert len(inventory.warnings) == 3


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Größe.txt", "cp437"), ("café crème.txt", "cp1252"), ("Größe café", "mac-roman"), ("表だよ/漢字.txt", "cp932")],
)
def test_a_guess_at_an_encoding_is_reported_and_a_stated_one_is_not(tmp_path, name, encoding):
    source = saved(tmp_path / "a.zip", zipped({name.encode(encoding): b"x"}))
    (guessed, got), (stated, same) = unpacked(source), unpacked(source, encoding)
    assert got == same == {name: b"x"} and guessed.encoding == stated.encoding == encoding
    assert "is a guess" in guessed.warnings[0] and not stated.warnings
    assert intake.Inventory.model_validate_json(stated.model_dump_json()).members[-1].raw_name == name.encode(encoding)


def test_a_stated_encoding_wins_or_fails_aloud(tmp_path):
    source = saved(tmp_path / "a.zip", zipped({"é.txt".encode(): b""}))
    assert list(unpacked(source, "cp1252")[1]) == ["Ã©.txt"]
    assert "is not ascii" in refusal(source, "ascii")


@pytest.mark.parametrize("name", ["klingon", "utf-16", "hex", "idna", "unicode_escape", "", "a\0"])
def test_only_an_encoding_for_names_is_accepted(name):
    with pytest.raises(InvalidInput, match="is not an encoding for file names"):
        intake.check_encoding(name)


def test_lzh_names_are_decoded_before_they_are_split(tmp_path):
    whole = making.lzh("表\\表.txt".encode("cp932"), b"table")
    inventory, got = unpacked(saved(tmp_path / "a", whole), "cp932")
    assert got == {"表/表.txt": b"table"} and inventory.members[-1].date.timestamp() == DATE
    assert "cut short" in refusal(saved(tmp_path / "b", whole[:-1]))


def test_forks_are_paired_with_their_files_in_a_zip_and_in_a_folder(tmp_path):
    fork = making.sidecar()
    members = {"w/app": b"code", "__MACOSX/w/._app": fork, "__MACOSX/w/._lone": fork, "w/._junk": b"not a fork"}
    for source in (saved(tmp_path / "a.zip", zipped(members)), making.folder(tmp_path / "a", members)):
        assert intake.needs_unpacking(source)
        inventory, got = unpacked(source)
        assert got == {"w/app": b"code", "w/._app": fork, "w/lone": b"", "w/._lone": fork, "w/._junk": b"not a fork"}
        forked = [(each.path, each.fork_size, each.type, each.creator) for each in inventory.members if each.type]
        assert forked == [("w/app", 4, "APPL", "art!"), ("w/lone", 4, "APPL", "art!")]


def test_of_two_forks_for_one_file_neither_is_lost(tmp_path):
    one, two = making.sidecar(b"one"), making.sidecar(b"two")
    inventory, got = unpacked(saved(tmp_path / "a.zip", zipped({"a": b"", "._a": one, "__MACOSX/._a": two})))
    assert got == {"a": b"", "._a": two, "_a~1": one} and inventory.warnings


def test_macbinary_and_binhex_keep_the_fork_type_and_creator(tmp_path):
    source = saved(tmp_path / "a.bin", making.macbinary(b"AC/DC", b"data", b"fork", b"STAKWILD"))
    for each in (source, saved(tmp_path / "a.hqx", run("binhex", source))):
        [got] = unpacked(each)[0].members
        assert (got.size, got.fork_size, got.type, got.creator) == (4, 4, "STAK", "WILD")
    assert unpacked(source, "mac-roman")[1] == {"AC:DC": b"data", "._AC:DC": making.sidecar(b"fork", b"STAKWILD")}


def test_wrappers_are_unpacked_through_to_a_depth(tmp_path):
    data = zipped({f"b/{name}": data for name, data in making.bag({"work.tar": tarred(("a", b"1"))}).items()})
    inventory, got = unpacked(saved(tmp_path / "a.bin", making.macbinary(b"b.zip", data)))
    assert (inventory.containers, got) == (("macbinary", "zip", "bag", "tar"), {"a": b"1"})
    inventory, got = unpacked(saved(tmp_path / "b.zip", zipped({"a.bin": (tmp_path / "a.bin").read_bytes()})))
    assert list(got) == ["work.tar"] and "left packed" in inventory.warnings[0]


def test_a_work_inside_a_wrapper_is_left_whole(tmp_path):
    jar = zipped({"Main.class": b""})
    assert unpacked(saved(tmp_path / "a.zip", zipped({"a.jar": jar})))[1] == {"a.jar": jar}
    assert unpacked(saved(tmp_path / "a.bin", making.macbinary(b"a.sea", jar, b"x", b"APPLaust")))[1]["a.sea"] == jar


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.jar", zipped({"Main.class": b""})),
        ("renamed", zipped({"META-INF/MANIFEST.MF": b""})),
        ("setup.exe", b"MZ" + bytes(200) + zipped({"a": b""})),
        ("a.svgz", gzip.compress(b"<svg/>" * 200)),
        ("floppy.img", bytes(40_000)),
        ("words.zip", b"FILE under B\n"),
        ("empty", b""),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_is_the_work_is_no_container(tmp_path, name, data):
    source = saved(tmp_path / name, data)
    assert intake.container_of(source) is None and not intake.needs_unpacking(source)
    assert "use it as it is" in refusal(source)


def test_a_plain_folder_needs_no_unpacking(tmp_path):
    assert not intake.needs_unpacking(making.folder(tmp_path, {"data/a": b"", "manifest-en.txt": b"", "._b": b"x"}))


def test_the_target_is_new_and_outside_the_source(tmp_path):
    source = making.folder(tmp_path / "a", WORK)
    for target in (tmp_path, source / "out"):
        with pytest.raises(InvalidInput, match="name a new folder"):
            intake.unpack(source, target)
    assert making.contents(source) == WORK


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"data/a": b"2"}, 'does not match "data/a"'),
        ({"data/b": b""}, 'does not list "data/b"'),
        ({"manifest-md5.txt": b"00 ../outside\n"}, 'lacks "../outside"'),
        ({"manifest-md5.txt": b"00 data/far\n", "fetch.txt": b""}, "fetch.txt is never followed"),
        ({"bag-info.txt": b"Payload-Oxum: 9.1\n"}, "Payload-Oxum"),
    ],
)
def test_a_broken_bag_is_refused_as_a_folder_and_as_a_zip(tmp_path, change, cause):
    members = making.bag({"a": b"1"}) | change
    assert cause in refusal(making.folder(tmp_path / "bag", members))
    assert cause in refusal(saved(tmp_path / "bag.zip", zipped(members)))


def test_a_link_in_a_bag_is_not_followed(tmp_path):
    source = making.folder(tmp_path / "bag", making.bag({"a": b"1"}))
    (source / "data/a").symlink_to((source / "data/a").rename(tmp_path / "outside"))
    assert 'lacks "data/a"' in refusal(source)
