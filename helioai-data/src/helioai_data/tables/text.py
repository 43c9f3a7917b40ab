"""The lines of a text file in any common encoding, and their cells."""

from __future__ import annotations

import codecs
import csv
import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from helioai_data.hints import Unreadable

Separator = str | tuple[int, ...]
"""A character; BLANKS for any run of white space; or the widths of fixed fields."""
Row = tuple[int, list[str]]
"""A line's number and its cells."""

BLANKS = " "
COMMENT_MARKS = ("#", "%", "!", "//", "```")
MAX_LINE_CHARS = 2_000_000
# Digits, signs and brackets as East Asian keyboards type them.
_FULL_WIDTH = {code + 0xFEE0: code for code in map(ord, "0123456789+-.:/()[]")}
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def _as_windows(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("helioai_cp1252", _as_windows)


def encoding_of(head: bytes) -> str | None:
    """None if these first bytes are not text."""
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    # A stray control character does not make a file binary.
    if sum(byte < 9 or 13 < byte < 32 for byte in head) * 100 <= len(head):
        return "utf-8-sig"
    for zeros, rest, encoding in ((1, 0, "utf-16-le"), (0, 1, "utf-16-be")):
        if head[zeros::2].count(0) > 0.4 * len(head) and not head[rest::2].count(0):
            return encoding
    return None


def read_lines(path: Path) -> Iterator[str]:
    """Bytes that are not UTF-8 are taken as Windows-1252."""
    with path.open("rb") as start:
        encoding = encoding_of(start.read(1024))
    if encoding is None:
        raise Unreadable("it is neither text nor a format that I know; save it as CSV or CDF")
    with path.open(encoding=encoding, errors="helioai_cp1252") as file:
        while line := file.readline(MAX_LINE_CHARS):
            if len(line) == MAX_LINE_CHARS:
                raise Unreadable(f"a line is over {MAX_LINE_CHARS:,} characters", "too_large")
            yield line if line.isascii() else line.translate(_FULL_WIDTH)


def is_comment(line: str) -> bool:
    # A spreadsheet's #N/A may be the first cell of a row.
    return line.lstrip().startswith(COMMENT_MARKS) and not line.startswith("#N/A")


def split_rows(lines: Iterable[str], separator: Separator, skip: int = 0) -> Iterator[Row]:
    """The rows after the first `skip` lines, without comments and empty rows."""
    kept = ("" if is_comment(line) else line for line in itertools.islice(lines, skip, None))
    if isinstance(separator, tuple) or separator == BLANKS:
        for number, line in enumerate(kept, skip + 1):
            if line.strip():
                yield number, _split(line, separator)
        return
    reader = csv.reader(kept, delimiter=separator, skipinitialspace=True)
    last = 0
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield skip + last + 1, cells
            last = reader.line_num
    except csv.Error:
        raise Unreadable(
            f"line {skip + last + 1} opens a quotation that is not closed, or has a huge cell"
        ) from None


def trimmed(cells: Sequence[str]) -> list[str]:
    """Stripped, and without the empty cells at the end."""
    kept = [cell.strip() for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return kept


def _split(line: str, separator: Separator) -> list[str]:
    if isinstance(separator, tuple):
        edges = [0, *itertools.accumulate(separator)]
        # Fields touch when a value fills its width; only then are the widths needed.
        if len(line.rstrip()) == edges[-1]:
            return [line[first:last] for first, last in itertools.pairwise(edges)]
    if '"' in line:
        text = line.strip().replace("\t", " ")[:100_000]
        return next(csv.reader([text], delimiter=" ", skipinitialspace=True))
    return line.split()
