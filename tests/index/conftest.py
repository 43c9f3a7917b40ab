import pytest

from tests.index import miniature
from tests.index.driving import helioai_index


@pytest.fixture
def inventories(tmp_path):
    """The command's options for the miniature inventories."""
    trees = {"cda": miniature.cda(), "amda": miniature.amda()}
    return [f"--inventory={miniature.write(t, tmp_path / f'{n}.json')}" for n, t in trees.items()]


@pytest.fixture
def indexed(runtime, inventories):
    helioai_index(runtime, *inventories)
    return runtime


@pytest.fixture
def served(runtime):
    """The miniature archives as remote sources of `runtime`, by name."""
    sources = {"cda": miniature.Served(miniature.cda()), "amda": miniature.Served(miniature.amda())}
    for name, source in sources.items():
        runtime.plugins.register(source, f"served-{name}")
    return sources
