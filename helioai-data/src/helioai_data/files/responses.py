"""Saved replies of web services: HAPI with its header, and SSCWeb's XML."""

from __future__ import annotations

import codecs
import json
import re
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from helioai_data.files.contents import Contents, Variable
from helioai_data.hints import Unreadable
from helioai_series import hapi_records
from helioai_series.attributes import described_series, frame_of, units_of
from helioai_series.frames import canonical_frame
from helioai_series.times import parse_times

HAPI_SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*#\s*\{")
_MAX_HEADER_BYTES = 20_000_000


def read_hapi(path: Path) -> Contents:
    with path.open("rb") as file:
        header = bytearray()
        while True:
            start = file.tell()
            line = file.readline(_MAX_HEADER_BYTES).removeprefix(codecs.BOM_UTF8)
            if (
                not line
                or not (line.startswith(b"#") or line.isspace())
                or start > _MAX_HEADER_BYTES
            ):
                break
            header += line[1:]
        try:
            parameters = json.loads(header.decode(errors="replace"))["parameters"]
        except (ValueError, KeyError, RecursionError):
            raise Unreadable("its HAPI header is incomplete or damaged; get it again") from None
        # The header's own "format" is not reliable.
        file.seek(start)
        is_csv = re.match(rb'"?[\d:.TZ-]+"?\s*,[ -~\t\r\n\xc2-\xf4\x80-\xbf]*\Z', file.read(400))
        file.seek(start)
        read = hapi_records.read_csv if is_csv else hapi_records.read_binary
        records = read(file, parameters)
    if not records:
        raise Unreadable("it has a HAPI header but no records")
    variables = []
    for parameter in filter(hapi_records.is_numeric, parameters):
        name, about = parameter["name"], hapi_records.attributes_of(parameter)
        load = partial(hapi_records.series_of, name, records, parameters)
        variables.append(
            Variable(name, name, load, records[name].shape, units_of(about), frame_of(about, name))
        )
    return Contents("HAPI CSV" if is_csv else "HAPI binary", variables)


def read_sscweb(path: Path) -> Contents:
    variables = []
    for body in ElementTree.parse(path).iterfind(".//{*}Data"):
        time = parse_times([stamp.text or "" for stamp in body.iterfind("{*}Time")])
        for coordinates in body.iterfind("{*}Coordinates"):
            system = coordinates.findtext("{*}CoordinateSystem", "")
            frame = canonical_frame(
                {"GeiTod": "GEI", "GeiJ2000": "J2000", "Gm": "MAG"}.get(system, system)
            )
            name = f"{body.findtext('{*}Id', 'position')}_{frame.lower()}"
            values = np.column_stack(
                [
                    [float(one.text or "nan") for one in coordinates.iterfind(f"{{*}}{axis}")]
                    for axis in "XYZ"
                ]
            )
            about = {"UNITS": "km", "COORDINATE_SYSTEM": frame, "CATDESC": f"Position in {frame}"}
            load = partial(
                described_series, time, values, about, name=name, columns=["X", "Y", "Z"]
            )
            variables.append(Variable(name, name, load, values.shape, "km", frame))
    return Contents("SSCWeb XML", variables)
