"""Times and intervals as people type them."""

from __future__ import annotations

import datetime as dt
import re
from dataclasses import dataclass

from helioai import ProviderError
from helioai_provider_rules.script import Declined
from helioai_provider_rules.words import Words

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)(?![a-z])\.?"
)
_Y = r"(?P<year>(?:19|20)\d\d)(?![\d:])"
_M = rf"(?P<month>{_MONTH})"
_ORDINAL = r"(?:st|nd|rd|th)?"
_D = rf"(?P<day>\d\d?){_ORDINAL}(?![\d:])"
_TO = r"\s*(?:-|to|and|until|through)\s*(?:the\s+)?"
_START = r"(?<![\w:.])"
# The most specific forms come first. `last` is the final day of a range such as "9-11 April".
_DATES = (
    rf"{_START}{_Y}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)T?",
    rf"{_START}(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)(?!\d)T?",
    rf"{_START}(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)(?P=mark){_Y}",
    rf"{_START}{_Y}(?:[-/]|,?\s+(?:doy|day)\s*)(?P<doy>\d{{3}}|(?<![-/])\d\d?)(?![\d:])T?",
    rf"\b(?:doy|day(?: of year)?)\s*(?P<doy>\d{{1,3}})(?:,|\s+of|\s+in)?\s+{_Y}",
    rf"{_START}{_D}(?:{_TO}(?P<last>\d\d?){_ORDINAL})?[\s-]*(?:of\s+)?{_M}[\s,-]*(?:of\s+)?{_Y}",
    rf"\b{_M}\s*(?:the\s+)?{_D}(?:{_TO}(?P<last>\d\d?){_ORDINAL})?[\s,]+{_Y}",
    rf"{_START}{_Y}[\s,-]*{_M}[\s-]*{_D}T?",
    rf"{_START}{_D}[\s-]*(?:of\s+)?{_M}",
    rf"\b{_M}\s*(?:the\s+)?{_D}",
    rf"\b{_M}[\s,]*(?:of\s+)?{_Y}",
    rf"{_START}{_Y}-(?P<month>[01]\d)(?![\d-])",
)
_MERIDIEM = r"(?P<meridiem>[ap])\.?m\b\.?"
_CLOCKS = (
    r"(?<![\d:])(?P<h>\d\d?)[:h](?P<m>\d\d)(?:[:m](?P<s>\d\d(?:\.\d+)?)s?)?(?![\d])"
    rf"(?:\s*{_MERIDIEM})?(?:Z\b|(?:\s*(?:UTC?|GMT))?(?P<offset>\+\d\d?(?::?\d\d)?)\b"
    r"|\s*(?:UTC?|GMT)(?P<behind>-\d\d?)(?![\d:]))?",
    r"(?<![\w:])(?P<h>\d\d)(?P<m>\d\d)(?P<s>\d\d)?\s*(?:UTC?|Z)\b",
    rf"(?<![\w:])(?P<h>\d\d?)\s*(?:{_MERIDIEM}|h?\s*UTC?\b)",
    r"\b(?P<word>noon|midday|midnight)\b",
)
_OTHER_ZONES = r"\b(?:[ECMP][SD]T|CES?T|BST|JST|IST|local time)\b"
_APPROXIMATE = r"(?:\b(?:around|about|near|roughly|approximately|approx|circa)\b|~)"


@dataclass(frozen=True)
class When:
    """An instant, if `start` equals `stop`, or an interval."""

    start: dt.datetime
    stop: dt.datetime
    approximate: bool = False

    @property
    def is_instant(self) -> bool:
        return self.start == self.stop

    def widened(self, seconds: float) -> When:
        margin = dt.timedelta(seconds=seconds)
        return When(self.start - margin, self.stop + margin)

    def as_arguments(self) -> dict[str, str]:
        return {"start": self.start.isoformat(), "stop": self.stop.isoformat()}

    def __str__(self) -> str:
        ends = dict.fromkeys(time.isoformat(" ") for time in (self.start, self.stop))
        return " to ".join(ends) + " UTC"


def take_time(words: Words) -> When | None:
    """The instant or interval that the question names; None if it names none."""
    if words.has(_OTHER_ZONES):
        raise Declined("I read times in UTC only.")
    try:
        days = _days(words)
        clocks = sorted((m for form in _CLOCKS for m in words.take(form)), key=re.Match.start)
        offsets = [_since_midnight(clock) for clock in clocks]
    except (ValueError, OverflowError):
        raise ProviderError(
            "There is no such date or time of day; write it like 2015-04-09 01:05:18."
        ) from None
    if not days:
        if clocks:
            raise Declined("The question gives a time of day but no date.")
        return None
    if len(days) > 2 or len(clocks) > 2 or (len(days), len(clocks)) == (2, 1):
        raise Declined("I can work on one instant or one interval, with both its ends spelled out.")
    if clocks and any(end - begin > dt.timedelta(days=1) for begin, end in days):
        raise Declined("The question gives a time of day but no day of the month.")
    if len(clocks) == 1:
        instant = days[0][0] + offsets[0]
        vague = bool(words.take(_APPROXIMATE)) or clocks[0].groupdict().get("m") is None
        return When(instant, instant, vague and clocks[0].groupdict().get("s") is None)
    start = days[0][0] + (offsets[0] if clocks else dt.timedelta())
    stop = days[-1][0] + offsets[1] if clocks else days[-1][1]
    if stop <= start:
        shown = stop if clocks else days[-1][0]
        raise ProviderError(
            f"The interval starts ({start}) no earlier than it stops ({shown}); "
            "put the earlier time first."
        )
    return When(start, stop)


def _days(words: Words) -> list[tuple[dt.datetime, dt.datetime]]:
    """Each date as the day or month that it stands for, in the order of the text."""
    found = sorted((match for form in _DATES for match in words.take(form)), key=re.Match.start)
    dates = [match.groupdict() for match in found]
    years = [date["year"] for date in dates if date.get("year")]
    if dates and not years:
        years = [match["year"] for match in words.take(rf"{_START}{_Y}(?!\s*UT)")]
        if len(years) != 1:
            raise Declined("The date has no year.")
    days = []
    for date in dates:
        for day in filter(None, [date.get("day") or "all", date.get("last")]):
            days.append(_period(int(date.get("year") or years[0]), date | {"day": day}))
    return days


def _period(year: int, date: dict[str, str]) -> tuple[dt.datetime, dt.datetime]:
    if date.get("doy"):
        first = dt.datetime(year, 1, 1) + dt.timedelta(days=int(date["doy"]) - 1)
        if first.year != year:
            raise ValueError("no such day")
    elif date.get("a"):
        month, day = sorted((int(date["a"]), int(date["b"])))
        if month != day <= 12:
            raise Declined(f"{date['a']}/{date['b']} could be day first or month first.")
        first = dt.datetime(year, month, day)
    else:
        name = date["month"]
        month = int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1
        if date["day"] == "all":
            return dt.datetime(year, month, 1), dt.datetime(year + month // 12, month % 12 + 1, 1)
        first = dt.datetime(year, month, int(date["day"]))
    return first, first + dt.timedelta(days=1)


def _since_midnight(clock: re.Match[str]) -> dt.timedelta:
    parts = clock.groupdict()
    if parts.get("word"):
        return dt.timedelta(hours=0 if parts["word"].lower() == "midnight" else 12)
    hours, minutes, seconds = int(parts["h"]), int(parts.get("m") or 0), float(parts.get("s") or 0)
    if parts.get("meridiem"):
        hours = hours % 12 + 12 * (parts["meridiem"].lower() == "p")
    if (hours, minutes, seconds) > (24, 0, 0) or minutes > 59 or seconds >= 61:
        raise ValueError("no such time of day")
    if zone := re.fullmatch(
        r"([+-]\d\d?):?(\d\d)?", parts.get("offset") or parts.get("behind") or ""
    ):
        hours, minutes = hours - int(zone[1]), minutes - int(zone[2] or 0)
    return dt.timedelta(hours=hours, minutes=minutes, seconds=seconds)
