"""Opening hours, as a museum writes them, and the stretches of time that they stand for."""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from reconciler import dates
from reconciler.document.fields import Duration, Model, Several, Text, quoted
from reconciler.errors import suggest

WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
TO = r"\s*(?:[-\u2013\u2014]|\bto\b)\s*"
TIME = r"(\d{1,2})(?:[:.h](\d\d)?)?\s*([ap])?\.?m?\.?"
DAY, NOON, EARLY = timedelta(days=1), timedelta(hours=12), timedelta(hours=7)
HORIZON = 400
"""How many days ahead the next opening is looked for."""
WITHOUT_SUMMER_TIME = {"GMT": "Europe/London", "EST": "America/New_York", "MST": "America/Denver"}
A_CITY = "name a city, as in Europe/Berlin"

Span = tuple[datetime, datetime]


@cache
def _weekdays(text: str) -> set[int] | None:
    """None, for a date."""
    if re.search(r"\d", text):
        _period(text)
        return None
    found = set[int]()
    for part in re.split(r"\s*(?:,|&|\band\b)\s*", re.sub("^(daily|every day)$", "mon-sun", text.strip().lower())):
        ends = [_weekday(each) for each in re.split(TO, part, maxsplit=1)]
        found |= {(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)}
    return found


def _weekday(word: str) -> int:
    if len(found := [day for day, name in enumerate(WEEK) if f"{name}s".startswith(word.rstrip("."))]) != 1:
        raise ValueError(f"has {quoted(word)}, which is no day; write days as mon, wed-fri, daily or 2026-12-24")
    return found[0]


@cache
def _period(text: str) -> tuple[date, date]:
    """One date, or two with `to` between them."""
    ends = []
    for each in re.split(r"\s+(?:-|to)\s+|\s*(?:[\u2013\u2014]|\.\.)\s*", text, maxsplit=1):
        try:
            if not re.search(r"\w\W+\w+\W+\w|^\d{8}$", each):  # a year or a month would stand for its first day
                raise ValueError("is no whole date; write it as 2026-12-24")
            if re.search(r"\d:\d\d", each):
                raise ValueError("has a time of day; give the date alone, and a shorter day its hours under open")
            ends.append(dates.parse(each).date())
        except ValueError as error:
            raise ValueError(f"has {quoted(each)}, which {error}") from None
    if ends[-1] < ends[0]:
        raise ValueError(f"has {quoted(text)}, which ends before it begins; swap its dates")
    return ends[0], ends[-1]


def _closed_dates(text: str) -> str:
    if not re.search(r"\d", text):
        raise ValueError(f"has {quoted(text)}, which is no date; to close on a day of the week, leave it out of open")
    _period(text)
    return text


def _not_cut_at_a_comma(days: Any) -> Any:
    if isinstance(days, dict) and (bare := [key for key, hours in days.items() if hours is None]):
        raise ValueError(f"has no hours for {quoted(bare[0])}; between {{ and }}, put quotes around what has a comma")
    return days


def _times(text: str) -> Iterator[tuple[timedelta, timedelta]]:
    """From the day's midnight. An end that is not after its start is on the next day."""
    for part in () if text.strip().lower() == "closed" else text.lower().split(","):
        match = re.fullmatch(f"{TIME}{TO}{TIME}", part.strip())
        start, end = (_time(*match.groups()[at : at + 3]) if match else None for at in (0, 3))
        if not match or start is None or end is None or start in (end, DAY):
            raise ValueError(f"has {quoted(part.strip())}; write hours as 10:00-18:00 or 00:00-24:00, or closed")
        first_is_bare, last_is_bare = (not (match[at + 2] or match[at].startswith("0")) for at in (1, 4))
        may_start_later = first_is_bare and (start < EARLY or (match[6] == "p" and start + NOON < end))
        may_end_later = last_is_bare and end < min(start, NOON + timedelta(hours=1))
        if (may_start_later and start) or may_end_later:
            raise ValueError(f"has {quoted(part.strip())}, which could be by day or by night; write 18:00, or 06:00")
        yield start, end if end > start else end + DAY


def _time(hour: str, minute: str | None, half: str | None) -> timedelta | None:
    found = timedelta(hours=int(hour) % 12 + 12 * (half == "p") if half else int(hour), minutes=int(minute or 0))
    return found if int(minute or 0) < 60 and found <= DAY and not (half and int(hour) > 12) else None


def with_its_unit(value: Any) -> Any:
    """Elsewhere a bare number is seconds, but here people think in minutes."""
    if re.fullmatch(r"[\d.]*[1-9][\d.]*", text := str(value).strip()):
        raise ValueError(f"has no unit; write {text}m for minutes, or {text}s for seconds")
    return value


def _zone(name: str) -> str:
    if city := WITHOUT_SUMMER_TIME.get(name):
        raise ValueError(f"has {name}, which knows no summer time; name a city, as in {city}")
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name).key
    known = sorted(available_timezones())
    meant = [each for each in known if f"/{each.lower()}".endswith(f"/{name.lower().replace(' ', '_')}")]
    hint = f'did you mean "{meant[0]}"?' if meant else suggest(name, known) if "/" in name else A_CITY
    raise ValueError(f"has {quoted(name)}, which is no time zone; {hint if known else 'install the package tzdata'}")


Days = Annotated[Text, AfterValidator(lambda text: (_weekdays(text), text)[1])]
Times = Annotated[Text, AfterValidator(lambda text: (list(_times(text)), text)[1])]
Period = Annotated[Text, AfterValidator(_closed_dates)]


class Hours(Model):
    timezone: Annotated[Text, AfterValidator(_zone)] = Field(description="Such as Europe/Berlin.")
    open: Annotated[dict[Days, Several[Times]], BeforeValidator(_not_cut_at_a_comma)] = Field(
        min_length=1, max_length=400, description="Days or dates, each with its hours, as in wed-fri: 10:00-18:00."
    )
    closed: Several[Period] = Field((), max_length=400, description="Dates, or periods: 2026-12-24 to 2026-12-26.")
    ready_before: Annotated[Duration, BeforeValidator(with_its_unit)] = Field(
        "15m", validate_default=True, description="How long before opening the work is started."
    )

    @model_validator(mode="after")
    def _has_one_answer_for_each_day(self) -> Self:
        for day in range(7):
            match self._entries_for(day):
                case [(size, one), (same, other), *_] if size == same:
                    raise ValueError(f"has {calendar.day_name[day]} under both {one} and {other}; keep one of them")
        return self

    def spans(self, after: datetime) -> Iterator[Span]:
        """Each stretch in which it is open and that ends after this moment, in order and in UTC."""
        zone, current = ZoneInfo(self.timezone), None
        first = after.astimezone(zone).date() - DAY
        for day in (first + number * DAY for number in range(HORIZON)):
            midnight = datetime.combine(day, time(), zone)  # adding to it goes by the wall clock, as a museum does
            for start, end in sorted(each for text in self._on(day) for each in _times(text)):
                opens, closes = ((midnight + each).astimezone(UTC) for each in (start, end))
                if current and opens <= current[1]:
                    current = current[0], max(closes, current[1])
                    continue
                yield from [current] if current and current[1] > after else ()
                current = opens, closes
        yield from [current] if current and current[1] > after else ()

    def _on(self, day: date) -> tuple[str, ...]:
        """A closed date outweighs an open one, and that a weekday."""
        if any(first <= day <= last for first, last in map(_period, self.closed)):
            return ()
        periods = ((_period(key), key) for key in self.open if _weekdays(key) is None)
        dated = sorted(((last - first).days, key) for (first, last), key in periods if first <= day <= last)
        return next((self.open[key] for _, key in dated or self._entries_for(day.weekday())), ())

    def _entries_for(self, weekday: int) -> list[tuple[int, str]]:
        """The narrowest first, so that `thu` is an exception to `mon-fri`."""
        return sorted((len(days), key) for key in self.open if weekday in (days := _weekdays(key) or set()))
