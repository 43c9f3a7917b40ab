import csv
import subprocess
import sys

import numpy as np
import pytest

from helioai.events import Artifact
from helioai.runtime import Runtime
from tests.support.files import offer
from tests.support.shared import DATA, needs_shared

LIST = """id,start,end,craft,Dst (nT),note
a,2020-01-05,2020-01-06,Wind,-120 P,cloud and sheath
b,2020-01-01 06:00,2020-01-01 09:00,ACE,-50,=1+1
c,2020-03-01,2020-03-03,STEREO-A,,<é>
"""


@pytest.fixture
def ask(runtime, tmp_path):
    session = runtime.session()
    (tmp_path / "list.csv").write_text(LIST)
    path = offer(session, tmp_path / "list.csv")

    def call(tool="get_catalog", **arguments):
        return session.call_tool(tool, {"catalog_id": path} | arguments)

    call.session = session
    return call


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        ({"start": "2020-01-05T12:00", "stop": "2020-03-01"}, "a"),
        ({"where": "dst < -100"}, "a"),
        ({"where": "Dst (nT) != -50"}, "a"),
        ({"where": ["craft in wind, 'ACE'", "duration_h<=3"]}, "b"),
        ({"where": "craft not in Wind and start > 2020-02"}, "c"),
        ({"where": "note == 'cloud and sheath'"}, "a"),
        ({"where": "note contains É"}, "c"),
        ({"sort": "-Dst"}, "bac"),
        ({"sort": "start", "offset": 1, "limit": 1}, "a"),
    ],
)
def test_selecting(ask, arguments, ids):
    assert "".join(event["id"] for event in ask(**arguments)["events"]) == ids


@pytest.mark.parametrize(
    ("where", "advice"),
    [
        ("speed > 1", "use one of start"),
        ("Dst < low", "holds numbers"),
        ("Dst<1 or Dst>2", "write it like"),
    ],
)
def test_a_condition_that_cannot_be_met_is_refused(ask, where, advice):
    assert advice in ask(where=where)["error"]


def test_a_page_is_capped_and_previewed(ask):
    page = ask(catalog_id="sample/shocks", columns=["true_theta_bn"])
    assert (page["n_events"], len(page["events"]), page["next_offset"]) == (10_000, 20, 20)
    assert list(page["events"][0]) == ["start", "stop", "true_theta_bn"]
    assert len(ask(catalog_id="sample/shocks", limit=10**6)["events"]) == 1000
    assert ask.session.read(Artifact)[0].kind == "catalog_preview"


def test_a_saved_catalogue_is_read_by_speasy_and_not_written_over(
    ask, runtime, tmp_path, monkeypatch
):
    saved = ask("save_catalog", name="my storms", where="id != b")
    assert ask(catalog_id=saved["catalog_id"])["events"] == ask(where="id != b")["events"]
    assert "overwrite" in ask("save_catalog", name="my storms")["error"]
    assert "cannot name" in ask("save_catalog", name="../up")["error"]
    assert "error" in runtime.session(user="other").call_tool(
        "get_catalog", {"catalog_id": "saved/my storms"}
    )
    for name in ("SPEASY_CACHE_PATH", "SPEASY_INDEX_PATH"):
        monkeypatch.setenv(name, str(tmp_path / name))
    code = (
        "import sys; from speasy.core.impex.utils import load_catalog;"
        "c = load_catalog(sys.argv[1]);"
        "print(c.name, len(c), c[0].stop_time, c[0].meta['Dst'],"
        "c[0].meta['Dst_note'], ascii(c[1].meta['note']))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, saved["path"]], text=True)
    assert printed.strip() == r"my storms 2 2020-01-06 00:00:00+00:00 -120.0 P '<\xe9>'"


def test_hints_for_a_list_are_given_once(ask, tmp_path):
    (tmp_path / "list.csv").write_text("start,stop\n01/02/2020,03/02/2020\n")
    assert "save_catalog" in ask()["error"]
    ask("save_catalog", name="mended", hints={"date_order": "dmy"})
    assert ask(catalog_id="saved/mended")["events"][0]["stop"] == "2020-02-03T00:00:00Z"


@needs_shared
@pytest.mark.parametrize(
    ("name", "count", "where", "expected"),
    [
        (
            "shocks.dat",
            1878,
            "start == 2015-03-17T04:00:03",
            {
                "Spacecraft": "Wind",
                "Shock theta": 63.1,
                "Shock speed": 562,
                "Alfven Mach number": 3.53,
            },
        ),
        (
            "All_JCKaspers_Shock_Parameters.txt",
            236,
            "start > 2003-11-20",
            {"theta_bn": 80.7, "theta_bn_error": 5.4, "shock_speed": 669, "compression": 4.29},
        ),
        (
            "Richardson_Cane_Porcessed_ICME_list.csv",
            606,
            "start > 2015-03-17",
            {"Dst": -223, "Dst_note": "P"},
        ),
        (
            "HELCATS_ICMECAT_v20.csv",
            778,
            "icmecat_id == ICME_Wind_NASA_20150409_01",
            {
                "mo_start_time": "2015-04-09T23:02:00Z",
                "stop": "2015-04-11T09:36:00Z",
                "icme_bmax": 20.8,
            },
        ),
        (
            "Dst_Li2020.xml",
            95,
            "DstMin == -207",
            {"DstMinTime": "1998-09-25T09:30:00Z", "MagneticClouds": "Y"},
        ),
        ("WGStormList.txt", 503, "RStart == 2013-06-01T07:48", {"SymHmin": -137}),
        ("SEA_epochs_OMNI.txt", 67, "start > 2005-01-20", {"start": "2005-01-29T13:30:00Z"}),
    ],
)
def test_the_shared_lists_hold_what_their_readme_says(ask, name, count, where, expected):
    result = ask(catalog_id=offer(ask.session, DATA / "events" / name), where=where)
    assert result["n_total"] == count
    for key, value in expected.items():
        wanted = value if isinstance(value, str) else pytest.approx(value, rel=2e-3)
        assert result["events"][0][key] == wanted


@needs_shared
def test_every_number_of_the_shock_list(ask):
    path = DATA / "events/shocks.dat"
    rows = list(csv.reader(line for line in path.read_text().splitlines() if line[0] != "#"))
    result = ask(catalog_id=offer(ask.session, path), offset=1000, limit=1000)
    numbers = [
        [cell for cell in event.values() if not isinstance(cell, str)] for event in result["events"]
    ]
    expected = [
        [float(cell) for cell in row[8:] if not cell.strip().isalpha() or "nan" in cell.lower()]
        for row in rows[1000:]
    ]
    np.testing.assert_array_equal(np.array(numbers, dtype=float), expected)


@needs_shared
def test_amda_and_icmecat_also_when_they_are_down(archive):
    def counts():
        with Runtime() as runtime:
            call = runtime.session().call_tool
            listed = call("list_catalogs", {"query": "storms"})["catalogs"]
            ids = [one["id"] for one in listed] + ["icmecat"]
            found = [call("get_catalog", {"catalog_id": one}) for one in ids]
            assert found[0]["events"][0]["DstMinTime"] == "1998-03-04T17:30:00Z"
            return [(one["n_total"], len(one["columns"])) for one in found]

    assert counts() == [(95, 9), (95, 2), (778, 40)]
    archive.shutdown()
    archive.server_close()
    assert counts() == [(95, 9), (95, 2), (778, 40)]
