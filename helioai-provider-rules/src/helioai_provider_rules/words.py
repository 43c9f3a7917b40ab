"""A question's text, with a record of which parts have been understood."""

from __future__ import annotations

import re

# Words that change nothing about what is asked.
_FILLER = """
a an the of for from to at in on by and or with as is are was were be been it its this that these
those there what whats which how much when where did do does can could would will you me i we my our
us please thanks thank want need like know get give tell find compute calculate estimate determine
work out measure measured measurement measurements observed observe seen saw see recorded record
detected detect encountered crossed crossing passed passing hit reached reach arrived arrival
according during over between through until till around about near value values data using use run
apply spacecraft satellite mission probe instrument solar wind plasma interplanetary ip ut utc gmt
time series day date event also then s have has had got take vector components component level
uncertainty error bar bars figure fetch download load synthetic sample t
"""
FILLER = frozenset(_FILLER.split())


class Words:
    """Spans that are taken turn into spaces, so positions never shift."""

    def __init__(self, text: str) -> None:
        self.rest = re.sub(r"[\s\u200b]", " ", text).translate(str.maketrans("‐‑–—−’", "-----'"))

    def blank(self, start: int, stop: int) -> None:
        self.rest = self.rest[:start] + " " * (stop - start) + self.rest[stop:]

    def take(self, pattern: str) -> list[re.Match[str]]:
        """Every match, ignoring case; each is marked as understood."""
        found = list(re.finditer(pattern, self.rest, re.IGNORECASE))
        for match in found:
            self.blank(*match.span())
        return found

    def has(self, pattern: str) -> bool:
        return re.search(pattern, self.rest, re.IGNORECASE) is not None

    def unread(self) -> list[str]:
        words = re.findall(r"[^\W_]+(?:\.\d+)?", self.rest)
        return [word for word in words if word.lower() not in FILLER]


def phrase(text: str) -> str:
    """A pattern for a name however it is typed: theta_Bn, theta-Bn, θBn, $\\theta_{Bn}$."""
    parts = re.findall(r"[^\W_]+", text.lower().replace("θ", "theta "))
    spelled = ["(?:theta|[θϑ])" if part == "theta" else re.escape(part) for part in parts]
    between = r"[\s_{}(),$\\-]*(?:the\s+)?"
    return (
        r"(?<![^\W_])" + between.join(part for part in spelled if part != "the") + r"s?(?![^\W_])"
    )
