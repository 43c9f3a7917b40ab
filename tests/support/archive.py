"""A loopback stand-in for the speasy proxy, serving the shared catalogue and mission files.

The real speasy client talks to it. Files are read with cdflib, which speasy does not use.
`python -m tests.support.archive` serves until interrupted and prints the variables to export.
"""

import gzip
import json
import pickle
import shlex
import tempfile
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import cdflib
import numpy as np

from tests.support.loopback import LoopbackServer
from tests.support.shared import CATALOGUE, DATA

FILES = {
    "WI_H0_MFI": "timeseries/wind/*/wi_h0*_mfi_*.cdf",
    "WI_K0_SWE": "timeseries/wind/*/wi_k0s_swe_*.cdf",
    "WI_H1_SWE": "timeseries/wind/*/wi*_h1*_swe_*.cdf",
    "WI_H5_SWE": "timeseries/wind/*/wi_h5_swe_*.cdf",
    "WI_K0_MFI": "formats/cdf/wi_k0_mfi_*.cdf",
    "AC_H0_MFI": "*/*/ac_h0*_mfi_*.cdf",
    "AC_H0_SWE": "*/*/ac_h0s_swe_*.cdf",
    "OMNI_HRO2_1MIN": "timeseries/omni/omni_hro2s_1min_*.cdf",
    "OMNI_COHO1HR_MERGED_MAG_PLASMA": "formats/cdf/omni_coho1hr_*.cdf",
    "MMS1_FGM_BRST_L2": "timeseries/mms/mms1_fgm_*.cdf",
    "MMS1_FPI_BRST_L2_DIS-MOMS": "timeseries/mms/mms1_fpi_*.cdf",
    "SOHO_ERNE-HED_L2-1MIN": "timeseries/soho/*.cdf",
    "SOLO_L2_EPD-HET-SUN-RATES": "timeseries/solo/solo_L2_epd-*.cdf",
    "SOLO_L2_MAG-RTN-NORMAL-1-MINUTE": "timeseries/solo/solo_l2_mag-*.cdf",
    "PSP_FLD_L2_MAG_RTN_1MIN": "timeseries/psp/psp_fld_*.cdf",
    "PSP_SWP_SPC_L3I": "timeseries/psp/psp_swp_*.cdf",
    "RBSPA_REL04_ECT-HOPE-PA-L3": "timeseries/rbsp/*.cdf",
}
# AMDA's copies of CDAWeb variables.
AMDA_TWINS = {"imf": "AC_H0_MFI/BGSEc"}
HOSTS = ("https://cdaweb.gsfc.nasa.gov", "https://sscweb.gsfc.nasa.gov", "https://csa.esac.esa.int")


def speasy_environment(url, folder, disabled="csa,archive,cdpp3dview,uiowaephtool"):
    """The variables that send all of speasy's traffic to `url`, and its caches to `folder`."""
    return {
        "SPEASY_PROXY_ENABLED": "true",
        "SPEASY_PROXY_URL": url,
        "SPEASY_AMDA_ENTRY_POINT": url,
        "SPEASY_CORE_HTTP_REWRITE_RULES": repr(dict.fromkeys(HOSTS, url)),
        "SPEASY_CORE_DISABLED_PROVIDERS": disabled,
        "SPEASY_CACHE_PATH": str(folder / "cache"),
        "SPEASY_INDEX_PATH": str(folder / "index"),
        "SPEASY_CDAWEB_INVENTORY_DATA_PATH": str(folder / "cdaweb"),
    }


class Archive(LoopbackServer):
    """Clear `answering` to make downloads hang. `requests` lists the routes asked for."""

    def __init__(self):
        self.answering = threading.Event()
        self.answering.set()
        self.requests = []
        super().__init__(_Handler)

    def environment(self, folder):
        return speasy_environment(self.url, folder)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        self.server.requests.append((address.path, query))
        if address.path == "/get_version":
            self._send(200, b"0.13.5")
        elif address.path == "/get_inventory":
            wanted = query.get("format") == "python_dict"
            self._send(200, _inventory(query["provider"]) if wanted else b"")
        elif address.path == "/get_data":
            self.server.answering.wait(60)
            if query["format"] != "python_dict" or not query["start_time"].endswith("+00:00"):
                self._send(400, b"bad request")
            else:
                self._send(200, pickle.dumps(_data(query)))
        else:
            self._send(200 if address.path == "/" else 404, b"")

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/python-pickle")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@cache
def _inventory(provider):
    tree = json.loads(gzip.decompress((CATALOGUE / f"{provider}.json.gz").read_bytes()))
    return pickle.dumps(tree | {"build_date": "2026-03-01T00:00:00+00:00"})


def _data(query):
    provider, _, uid = query["path"].partition("/")
    uid = {"cdaweb": uid, "amda": AMDA_TWINS.get(uid, "")}.get(provider, "")
    start, stop = (np.datetime64(query[key][:-6]) for key in ("start_time", "stop_time"))
    dataset, _, name = uid.partition("/")
    for path in sorted(DATA.glob(FILES[dataset])) if dataset in FILES else ():
        variable = _read(path, name)
        if variable and (rows := (variable[0] >= start) & (variable[0] < stop)).any():
            time, values, meta, columns, axes = variable
            return {
                "axes": [
                    _array("time", time[rows], {}, True) | {"type": "VariableTimeAxis"},
                    *(
                        _array(label, data[rows] if data.ndim > 1 else data, about, data.ndim > 1)
                        | {"type": "VariableAxis"}
                        for label, data, about in axes
                    ),
                ],
                "values": _array(name, values[rows], meta, True),
                "columns": columns,
            }
    return None


@cache
def _read(path, name):
    cdf = cdflib.CDF(path)
    names = {*cdf.cdf_info().zVariables, *cdf.cdf_info().rVariables}
    if name not in names:
        return None
    meta = _attributes(cdf, name)
    time = cdflib.cdfepoch.to_datetime(cdf.varget(meta["DEPEND_0"])).astype("datetime64[ns]")
    values = cdf.varget(name)
    labels = cdf.varget(meta["LABL_PTR_1"]) if meta.get("LABL_PTR_1") in names else []
    columns = [str(label) for label in np.ravel(labels)] or [meta.get("LABLAXIS", name)]
    depends = [meta[key] for key in ("DEPEND_1", "DEPEND_2") if meta.get(key) in names]
    axes = [(axis, np.squeeze(cdf.varget(axis)), _attributes(cdf, axis)) for axis in depends]
    return time, values[:, None] if values.ndim == 1 else values, meta, columns, axes


def _attributes(cdf, name):
    """As speasy passes them on: text as it is, numbers as lists."""
    attributes = cdf.varattsget(name).items()
    return {k: v if isinstance(v, str) else np.ravel(v).tolist() for k, v in attributes}


def _array(name, values, meta, varies):
    return {
        "name": name,
        "values": values,
        "values_type": str(values.dtype),
        "meta": meta,
        "is_time_dependent": varies,
    }


if __name__ == "__main__":
    with Archive() as archive, tempfile.TemporaryDirectory() as scratch:
        for variable, value in archive.environment(Path(scratch)).items():
            print(f"export {variable}={shlex.quote(value)}", flush=True)
        threading.Event().wait()
