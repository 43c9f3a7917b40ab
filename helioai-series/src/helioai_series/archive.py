"""Fetching from the speasy archives. Sessions and exported notebooks run this same code."""

from __future__ import annotations

import dataclasses
import datetime as dt
import importlib
from typing import Any

import numpy as np

from helioai_series.frames import detect_frame
from helioai_series.masking import clean_series, mask_values
from helioai_series.series import Axis, Origin, Series
from helioai_series.times import iso, parse_interval, parse_time
from helioai_series.units import canonical

ARCHIVES = {"cda": "CDAWeb", "amda": "AMDA", "csa": "the Cluster Science Archive", "ssc": "SSCWeb"}
# These mark a range as pending on disk, and a killed download would block it for ten minutes.
_LOCKING_CACHES = ("amda", "csa", "ssc")
_CREDIT = {
    "pi": ("PI_name", "PI_NAME"),
    "doi": ("DOI", "doi"),
    "spase_id": ("spase_DatasetResourceID", "spaseId"),
    "acknowledgement": ("Acknowledgement", "ACKNOWLEDGEMENT"),
}


class FetchError(RuntimeError):
    """Why there is no data, and what to do.

    `reason` is `unreachable`, `unknown_product`, `outside_coverage`, `no_data` or `faulty_product`.
    """

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


def connect(provider: str) -> Any:
    """speasy's client for one archive, started if need be."""
    import speasy

    dispatch = importlib.import_module("speasy.core.requests_scheduling.request_dispatch")
    dispatch.init_provider(provider)
    client = getattr(speasy, provider, None)
    if client is None:
        raise _unreachable(provider)
    return client


def fetch_series(param_id: str, start: object, stop: object) -> Series:
    """A product from `start` up to `stop`, with fills masked and times sorted."""
    import speasy

    first, last = parse_interval(start, stop)
    provider, _, uid = param_id.partition("/")
    inventory = connect(provider).flat_inventory
    node = inventory.parameters.get(uid) or inventory.components.get(uid)
    if node is None:
        raise FetchError(
            f"{ARCHIVES[provider]} has no product {param_id!r}; search for the right id.",
            "unknown_product",
        )
    check_coverage(
        param_id, first, last, _attribute(node, "start_date"), _attribute(node, "stop_date")
    )
    if uid in inventory.components:
        return _component(param_id, node, first, last)
    # A second to spare on each side: speasy's bounds stop at microseconds.
    bounds = [
        (time + np.timedelta64(spare, "s")).astype("datetime64[s]").item().replace(tzinfo=dt.UTC)
        for time, spare in ((first, 0), (last, 1))
    ]
    options = {"disable_cache": True} if provider in _LOCKING_CACHES else {}
    try:
        variable = speasy.get_data(param_id, *bounds, **options)
        if (
            provider == "cda"
            and variable is None
            and hasattr(inventory.datasets.get(uid.partition("/")[0]), "filenaming")
        ):
            # Some products are computed by CDAWeb's service and are in no file.
            variable = speasy.get_data(param_id, *bounds, method="API")
    except Exception as error:
        if isinstance(error, OSError) or type(error).__module__.startswith("urllib3"):
            raise _unreachable(provider) from error
        raise _faulty(param_id, f"{type(error).__name__}: {str(error)[:150]}") from error
    if variable is None or len(variable) == 0:
        raise no_data(param_id, first, last)
    if variable.values.dtype.kind not in "biuf":
        raise _faulty(param_id, "its values are not numbers")
    inside = (variable.time >= first) & (variable.time < last)
    if not inside.any():
        raise no_data(param_id, first, last)
    dataset = inventory.datasets.get(_attribute(node, "dataset"))
    origin = Origin(
        param_id,
        iso(first),
        iso(last),
        version=_attribute(variable.meta, "DATA_VERSION", "Data_version"),
        credit={
            key: text for key, names in _CREDIT.items() if (text := _attribute(dataset, *names))
        },
    )
    return _as_series(variable, inside, node, origin)


def _component(param_id: str, node: Any, start: np.datetime64, stop: np.datetime64) -> Series:
    """speasy lists AMDA's components, but delivers only the parameters that they belong to."""
    whole = fetch_series(f"{param_id.partition('/')[0]}/{node.parameter}", start, stop)
    column = _attribute(node, "index1")
    if not column.isdigit() or whole.values.ndim != 2 or int(column) >= whole.values.shape[1]:
        raise _faulty(param_id, f"it is not one column of {whole.param_id}")
    return whole.replace(
        values=whole.values[:, int(column)],
        name=_attribute(node, "name"),
        columns=whole.columns[int(column) :][:1],
        axes=(),
        origin=dataclasses.replace(whole.origin, param_id=param_id),
    )


def check_coverage(
    param_id: str, start: np.datetime64, stop: np.datetime64, begins: str, ends: str
) -> None:
    """Raise FetchError if the interval lies wholly outside the dates that a product covers."""
    try:
        first, last = parse_time(begins), parse_time(ends)
    except ValueError:
        return
    if stop <= first or start > last:
        raise FetchError(
            f"{param_id} covers {iso(first)[:16]} to {iso(last)[:16]} only; "
            "choose an interval within that, or another product.",
            "outside_coverage",
        )


def no_data(param_id: str, start: np.datetime64, stop: np.datetime64) -> FetchError:
    return FetchError(
        f"{param_id} has no data from {iso(start)} to {iso(stop)}; "
        "try a longer or different interval, or another product.",
        "no_data",
    )


def _unreachable(provider: str) -> FetchError:
    return FetchError(
        f"Cannot reach {ARCHIVES[provider]}; check your network connection and try again, "
        "or use the synthetic sample, which needs none.",
        "unreachable",
    )


def _faulty(param_id: str, cause: str) -> FetchError:
    return FetchError(
        f"The archive could not deliver {param_id} ({' '.join(cause.split())}); "
        "try again later, or use another product.",
        "faulty_product",
    )


def _as_series(variable: Any, rows: Any, node: Any, origin: Origin) -> Series:
    meta = variable.meta
    uid = origin.param_id.rpartition("/")[2]
    columns = tuple(str(column).strip() for column in variable.columns or ())
    description = _attribute(meta, "CATDESC") or _attribute(node, "CATDESC", "description")
    units = _attribute(meta, "UNITS") or _attribute(node, "UNITS", "units")
    stated = _attribute(meta, "COORDINATE_SYSTEM", "CoordinateSystem").partition(">")[0]
    name = _attribute(node, "name") or uid
    # An axis that only numbers a vector's components has no units.
    axes = [axis for axis in variable.axes[1:] if axis.values.dtype.kind in "iuf"]
    is_spectrum = len(axes) == variable.values.ndim - 1 and (
        variable.values.shape[1:] > (4,) or any(canonical(axis.unit) for axis in axes)
    )
    return clean_series(
        variable.time[rows],
        variable.values[rows],
        fill=meta.get("FILLVAL", getattr(node, "FILLVAL", None)),
        valid_min=meta.get("VALIDMIN"),
        valid_max=meta.get("VALIDMAX"),
        units=canonical(units),
        frame=detect_frame(stated, uid, name, " ".join(columns), description, units),
        columns=columns,
        name=name,
        description=description,
        axes=tuple(_as_axis(axis, rows) for axis in axes) if is_spectrum else (),
        origin=origin,
    )


def _as_axis(axis: Any, rows: Any) -> Axis:
    varies = bool(axis.is_time_dependent)
    values, _ = mask_values(axis.values[rows] if varies else axis.values, axis.meta.get("FILLVAL"))
    return Axis(str(axis.name), values, canonical(axis.unit), varies)


def _attribute(holder: Any, *names: str) -> str:
    """The first of these attributes that has text, from a dict or an inventory node."""
    attributes = holder if isinstance(holder, dict) else getattr(holder, "__dict__", {})
    for name in names:
        value = attributes.get(name)
        parts = value if isinstance(value, list) else [] if value is None else [value]
        if text := " ".join(dict.fromkeys(str(part).strip() for part in parts)).strip():
            return text
    return ""
