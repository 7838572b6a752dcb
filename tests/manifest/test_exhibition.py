"""Opening hours, visitors, speed and devices, as people write them."""

from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reconciler.drive.facts import OpenedOrClosed
from reconciler.engine import opening
from reconciler.manifest.hours import Hours

BERLIN = ZoneInfo("Europe/Berlin")
MUSEUM = {"wed-fri": "10:00-18:00", "sat-sun": "11:00-18:00"}


def hours(open, **more):
    return Hours.model_validate({"timezone": "Europe/Berlin", "open": open, **more})


def moment(text):
    return datetime.fromisoformat(text).replace(tzinfo=BERLIN).astimezone(UTC)


def said(given, at, by_hand=None):
    return str(opening.at(moment(at), given, by_hand))


@pytest.mark.parametrize(
    ("open", "at", "expected"),
    [
        (MUSEUM, "2026-12-21 12:00", "closed until Wednesday 23 December, 10:00 CET"),
        (MUSEUM, "2026-12-23 09:44", "closed until Wednesday 23 December, 10:00 CET"),
        (MUSEUM, "2026-12-23 09:45", "open until Wednesday 23 December, 18:00 CET"),
        (MUSEUM, "2026-12-23 18:00", "closed until Sunday 27 December, 11:00 CET"),
        (MUSEUM, "2027-03-27 19:00", "closed until Sunday 28 March, 11:00 CEST"),
        ({"Friday": "8pm - 2am"}, "2027-01-02 01:00", "open until Saturday 2 January, 02:00 CET"),
        ({"fri to mon": "10.30\u201312, 14-18"}, "2027-01-04 13:00", "closed until Monday 4 January, 14:00 CET"),
        ({"mon-fri": "10-18", "Thu": "10-21"}, "2027-01-07 20:00", "open until Thursday 7 January, 21:00 CET"),
        ({"daily": "10-18", "tue": "closed"}, "2027-01-05 12:00", "closed until Wednesday 6 January, 10:00 CET"),
        (MUSEUM | {"4 Jan 2027": "19-22"}, "2027-01-04 20:00", "open until Monday 4 January, 22:00 CET"),
        ({"sat, sun": "00:00-24:00"}, "2027-01-02 23:00", "open until Monday 4 January, 00:00 CET"),
        ({"2026-01-01": "10-18"}, "2027-01-02 23:00", "closed until it is opened by hand"),
    ],
)
def test_it_is_open_as_the_hours_say(open, at, expected):
    assert said(hours(open, closed=["2026-12-24 to 2026-12-26"]), at) == expected


@pytest.mark.parametrize(("saturday", "length"), [("2027-03-27", 7), ("2027-10-30", 9), ("2027-06-05", 8)])
def test_a_night_on_which_the_clocks_change_ends_by_the_wall_clock(saturday, length):
    opens, closes = next(hours({"sat": "20:00-04:00"}).spans(moment(saturday)))
    assert closes - opens == timedelta(hours=length)


@given(st.integers(0, 23), st.sampled_from([0, 2, 9, 18, 23]), st.datetimes(datetime(2026, 1, 1), datetime(2030, 1, 1)))
def test_stretches_are_in_order_and_each_answer_has_an_end_that_is_ahead(start, end, now):
    daily, now = hours({"mon-sat": f"{start:02}:00-{end:02}:30"}), now.replace(tzinfo=UTC)
    ends = [each for span in islice(daily.spans(now), 12) for each in span]
    assert all(one <= other for one, other in pairwise(ends)) and opening.at(now, daily, None).changes > now


def test_a_hand_outweighs_the_hours_until_its_time_is_up():
    closed = OpenedOrClosed(is_open=False, until=moment("2026-12-30 19:00"), by="Ann")
    assert said(hours(MUSEUM), "2026-12-30 12:00", closed) == "closed by Ann until Thursday 31 December, 10:00 CET"
    assert said(hours(MUSEUM), "2026-12-31 12:00", closed).startswith("open until")
    for_good = closed.model_copy(update={"until": None})
    assert said(None, "2030-01-01", for_good) == "closed by Ann until it is opened by hand"


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"hours": {"timezone": "berlin", "open": MUSEUM}}, 'did you mean "Europe/Berlin"?'),
        ({"hours": {"timezone": "../../etc/passwd", "open": MUSEUM}}, "is no time zone"),
        ({"hours": {"timezone": "UTC", "open": {"mittwoch": "10-18"}}}, "which is no day"),
        *(
            ({"hours": {"timezone": "UTC", "open": {"mon": each}}}, "by day or by night")
            for each in ("10-6", "1-5pm", "8-10pm", "1pm-5", "10-12, 1-5")
        ),
        ({"hours": {"timezone": "UTC", "open": {"mon": "10:00-25:00"}}}, "write hours as"),
        ({"hours": {"timezone": "UTC", "open": {"mon-tue": "9-17", "tue-wed": "9-18"}}}, "Tuesday under both"),
        ({"hours": {"timezone": "UTC", "open": MUSEUM, "closed": "2026-12"}}, "is no whole date"),
        ({"hours": {"timezone": "UTC", "open": MUSEUM, "closed": "2026-12-24 14:00"}}, "has a time of day"),
        ({"hours": {"timezone": "EST", "open": MUSEUM}}, "America/New_York"),
        ({"hours": {"timezone": "UTC", "open": MUSEUM, "closed": "Monday"}}, "leave it out of open"),
        ({"hours": {"timezone": "UTC", "open": {"sat": None, "sun": "10-18"}}}, "put quotes around"),
        ({"hours": {"timezone": "UTC", "open": MUSEUM, "ready_before": 15}}, "15m for minutes"),
        ({"visitors": {"idle_reset": 3}}, "3m for minutes"),
        ({"visitors": {"area": [0, 0, 0, 10]}}, "area[2] must be greater"),
        ({"visitors": {"input": "mouse"}}, "pointer"),
        ({"visitors": {"also": "alt"}}, "never have Alt"),
        ({"display": {"aspect": "wide"}}, "such as 4:3"),
        ({"display": {"rotation": 45}}, "0, 90, 180 or 270"),
    ],
)
def test_a_mistake_is_named_with_its_place(studio, fields, complaint):
    [problem] = studio.problems(studio.manifest(exhibition=fields))
    assert problem.startswith("work.yaml:") and "exhibition." in problem and complaint in problem


@pytest.mark.parametrize(
    ("machine", "complaint"),
    [
        ({"speed": "pentium-90"}, "pentium-100"),
        ({"devices": [{"serial": "COM1"}]}, "such as /dev/ttyUSB0"),
        ({"devices": [{"usb": "Arduino"}]}, "as `lsusb` prints it"),
        ({"devices": [{"usb": "2341:0043", "midi": "a"}]}, "just one of"),
        ({"devices": [{"midi": "a"}, {"midi": "b"}]}, "room for 1"),
    ],
)
def test_a_mistake_in_the_speed_or_the_devices_is_named(studio, machine, complaint):
    [problem] = studio.problems(studio.manifest(machine=machine))
    assert complaint in problem


def test_no_key_moves_with_the_exhibition_or_with_where_a_device_is(studio):
    def keys(path="/dev/ttyUSB0", speed="full", **fields):
        machine = {"devices": [{"serial": path}], "speed": speed}
        want = studio.want(
            studio.manifest(base="bare-pc", machine=machine, gate={"screen": {"moving": True}}, **fields)
        )
        return want.run_key, want.expectations

    shown = {"hours": {"timezone": "UTC", "open": MUSEUM}, "visitors": {"input": "pointer"}}
    assert keys() == keys("/dev/ttyACM0", exhibition=shown) != keys(speed="486-66")


def test_a_language_that_the_host_lacks_is_named_before_anything_is_built(studio):
    manifest = studio.manifest(base="bare-pc", gate={"screen": {"shows": "a title", "languages": "chi_tra_vert"}})
    assert "tesseract-ocr-chi-tra-vert" in studio.run("validate", manifest).stdout
