"""Dates and times of day as they are printed in prose."""

from __future__ import annotations

import datetime as dt
import re
from collections.abc import Iterator
from dataclasses import dataclass

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = (
    r"(?P<month>Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?![\d:])"
_DATES = (
    rf"(?<![\w.]){_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)",
    rf"(?<![\w.]){_YEAR}\s+{_MONTH}\s+{_DAY}",
    rf"(?<![\w.:])(?:\d\d?\s*(?:[-–]|and|to)\s*)?{_DAY}[\s-]+(?:of\s+)?{_MONTH}(?:[\s,-]+{_YEAR}\b)?",
    rf"\b{_MONTH}\.?\s+{_DAY}(?:[-–]\d\d?\b)?(?:,?\s+{_YEAR}\b)?",
    rf"\b{_MONTH},?\s+{_YEAR}\b",
)
_CLOCK = re.compile(
    r"(?<![\d:.])(?P<h>[01]?\d|2[0-4])(?::|(?=\d\d\s*UT))(?P<m>[0-5]\d)"
    r"(?::(?P<s>[0-6]\d(?:\.\d+)?))?(?![\d:])(?:\s*(?P<half>[ap])\.?m\b)?(?:Z|\s*UTC?\b)?",
    re.IGNORECASE,
)
_JOINS = re.compile(r"[\s,(]*(?:T|at|on|around|near|from|between|at about)?[\s~]*")


@dataclass(frozen=True)
class Moment:
    """A time with only some of its parts given. `step_s` is the size of the last."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    seconds: float | None = None
    step_s: float = 86400.0

    def agrees_with(self, time: dt.datetime, slack_s: float = 0.0) -> bool:
        """Whether `time`, cut or rounded to this precision, is this moment."""
        midnight = time.replace(hour=0, minute=0, second=0, microsecond=0)
        if self.seconds is None:
            return self._is_on(midnight)
        for day in (midnight + dt.timedelta(days=shift) for shift in (0, -1, 1)):
            late_s = (time - day).total_seconds() - self.seconds
            if self._is_on(day) and -self.step_s / 2 - slack_s <= late_s < self.step_s + slack_s:
                return True
        return False

    def as_time(self) -> dt.datetime | None:
        """Its beginning, if it has a whole and possible date."""
        try:
            day = dt.datetime(self.year or 0, self.month or 0, self.day or 0)
        except ValueError:
            return None
        return day + dt.timedelta(seconds=self.seconds or 0)

    def _is_on(self, day: dt.datetime) -> bool:
        pairs = ((self.year, day.year), (self.month, day.month), (self.day, day.day))
        return all(given in (None, actual) for given, actual in pairs)


def moments_in(text: str) -> Iterator[tuple[int, int, Moment]]:
    """Each date, time of day, or the two together, with its position."""
    dates = []
    for pattern in _DATES:
        for found in re.finditer(pattern, text, re.IGNORECASE):
            if found["month"] != "may" or found["year"]:
                dates.append(found)
                text = text[: found.start()] + "\0" * len(found[0]) + text[found.end() :]
    for clock in _CLOCK.finditer(text):
        date = next((date for date in dates if _adjoin(date, clock, text)), None)
        if date:
            dates.remove(date)
        parts = [clock, date or clock]
        start, stop = min(p.start() for p in parts), max(p.end() for p in parts)
        yield start, stop, Moment(*_date_of(date), *_clock_of(clock))
    yield from ((*date.span(), Moment(*_date_of(date))) for date in dates)


def _adjoin(date: re.Match[str], clock: re.Match[str], text: str) -> bool:
    first, second = sorted((date, clock), key=re.Match.start)
    between = text[first.end() : second.start()]
    # In "01:00 on 9 April" the date follows; in "01:00, 9 April 02:00" it starts something new.
    return bool(_JOINS.fullmatch(between)) and (first is date or "," not in between)


def _date_of(date: re.Match[str] | None) -> tuple[int | None, int | None, int | None]:
    if date is None:
        return None, None, None
    year, month, day = (date.groupdict().get(part) for part in ("year", "month", "day"))
    assert month
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3].title()) + 1
    return int(year) if year else None, number, int(day) if day else None


def _clock_of(clock: re.Match[str]) -> tuple[float, float]:
    hours = int(clock["h"])
    if clock["half"]:
        hours = hours % 12 + 12 * (clock["half"].lower() == "p")
    step_s = 10.0 ** -len(clock["s"].partition(".")[2]) if clock["s"] else 60.0
    return hours * 3600 + int(clock["m"]) * 60 + float(clock["s"] or 0), step_s
