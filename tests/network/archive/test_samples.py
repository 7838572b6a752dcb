import csv
import hashlib

import pytest

from reconciler.errors import InvalidInput
from tests.network.archive.making import get


def test_every_sample_record_gives_its_expected_body(shelf, samples):
    with (samples / "webarchive/EXPECTED.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert rows
    for row in rows:
        # A revisit gives its original's body, and of two captures in the same second the first is served.
        expected = next(each for each in rows if (each["file"], each["url"]) == (row["file"], row["url"]))
        got = get(shelf.open(samples / row["file"]), row["url"], row["date"])
        assert got, row
        assert hashlib.sha256(got.body).hexdigest() == expected["decoded_sha256"], row
        assert (got.status, got.header("Location") or "") == (int(row["status"] or 200), row["location"]), row


@pytest.mark.parametrize(
    "name", ["py-wacz/valid_example_1.wacz", "py-wacz/valid_example_2.wacz", "warcio/example-bad-non-chunked.warc.gz"]
)
def test_the_packed_samples_are_read(shelf, samples, name):
    assert b"Example Domain" in get(shelf.open(samples / "webarchive" / name), "http://www.example.com/").body


def test_the_sample_wacz_without_a_warc_is_refused(shelf, samples):
    with pytest.raises(InvalidInput, match=r"invalid_example_1\.wacz: is a zip file with no WARC"):
        shelf.open(samples / "webarchive/py-wacz/invalid_example_1.wacz")
