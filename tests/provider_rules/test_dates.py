import pytest

from helioai import ProviderError
from helioai_provider_rules.dates import take_time
from helioai_provider_rules.script import Declined
from helioai_provider_rules.words import Words

INSTANT = "2015-04-09 01:05:18 UTC"
DAY = "2015-04-09 00:00:00 to 2015-04-10 00:00:00 UTC"
HOUR = "2015-04-09 01:00:00 to 2015-04-09 02:00:00 UTC"
THREE_DAYS = "2015-04-09 00:00:00 to 2015-04-12 00:00:00 UTC"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2015-04-09T01:05:18Z", INSTANT),
        ("2015/04/09 1:05:18", INSTANT),
        ("at 01:05:18 UT on 9 April 2015.", INSTANT),
        ("April 9th, 2015, 1:05:18 am", INSTANT),
        ("the 9th of Apr. 2015 (01h05m18s)", INSTANT),
        ("09-Apr-2015 03:05:18+02:00", INSTANT),
        ("2015 April 9 at 010518 UT", INSTANT),
        ("2015-099 01:05:18", INSTANT),
        ("day 99 of 2015 at 01:05:18", INSTANT),
        ("16/04/2015 5:36 pm", "2015-04-16 17:36:00 UTC"),
        ("20150409", DAY),
        ("9 April 2015", DAY),
        ("2015-04-09 01:00-02:00", HOUR),
        ("between 01:00 and 02:00 UTC on 2015-04-09", HOUR),
        ("2015-04-09T01:00/2015-04-09T02:00", HOUR),
        ("9–11 April 2015", THREE_DAYS),
        ("from April 9 to April 11, 2015", THREE_DAYS),
        ("December 2015", "2015-12-01 00:00:00 to 2016-01-01 00:00:00 UTC"),
    ],
)
def test_times_as_people_type_them(text, expected):
    words = Words(text)
    assert str(take_time(words)) == expected
    assert words.unread() == []


@pytest.mark.parametrize(
    ("text", "error", "says"),
    [
        ("09/04/2015", Declined, "day first or month first"),
        ("9 April at 01:05", Declined, "no year"),
        ("at 01:05", Declined, "no date"),
        ("2015-04-09 01:05 EST", Declined, "UTC only"),
        ("31 April 2015", ProviderError, "no such date"),
        ("2015-04-09 25:05", ProviderError, "no such date"),
        ("from 2015-04-10 to 2015-04-09", ProviderError, "earlier time first"),
        ("2015-04-09 from 03:00 to 01:00", ProviderError, "earlier time first"),
    ],
)
def test_an_unclear_time_is_never_guessed(text, error, says):
    with pytest.raises(error, match=says):
        take_time(Words(text))
