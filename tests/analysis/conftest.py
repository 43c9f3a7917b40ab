import pytest

from helioai.runtime import Runtime
from helioai.settings import Settings


@pytest.fixture(scope="package")
def warm(tmp_path_factory):
    """One runtime for many tests, since its sandbox takes seconds to warm up."""
    with Runtime(Settings.load(data_dir=tmp_path_factory.mktemp("warm"))) as runtime:
        yield runtime


@pytest.fixture
def session(warm):
    """A new session that holds an hour of the sample's field and density, round its shock."""
    session = warm.session()
    for product in ("b_gse", "density"):
        hour = {"start": "2020-01-01T11:30", "stop": "2020-01-01T12:30"}
        assert session.call_tool("get_timeseries", {"param_id": f"sample/{product}", **hour})["key"]
    return session
