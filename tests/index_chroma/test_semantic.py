"""The semantic index with the real model and real Chroma. Run by `nox -s semantic`."""

import hashlib
import importlib.util
import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from helioai.errors import Cancelled, ConfigError, StorageError
from helioai.runtime import Runtime
from helioai.tasks import Task
from tests.index import miniature
from tests.index.driving import helioai_index, ids, search

pytestmark = pytest.mark.skipif(
    not all(map(importlib.util.find_spec, ("helioai_index_chroma", "sentence_transformers"))),
    reason="needs the `semantic` extra, which `nox -s semantic` installs",
)

MEANT = "cda/QUOKKA2_L2_QX/w"
NEAR_TWINS = [f"Proton flux in channel {n}, sector {s}" for n in range(40) for s in range(8)]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def server(own_folders, tmp_path, monkeypatch):
    port = free_port()
    chroma = Path(sys.executable).with_name("chroma")
    command = [chroma, "run", "--path", tmp_path / "server", "--host=127.0.0.1", f"--port={port}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            monkeypatch.setenv("HELIOAI_CHROMA_URL", f"http://127.0.0.1:{port}")
            yield process
        finally:
            process.kill()


@pytest.fixture
def inventory(tmp_path):
    return f"--inventory={miniature.write(miniature.cda(), tmp_path / 'cda.json')}"


@pytest.fixture
def snapshot(inventory, tmp_path, monkeypatch):
    """Made by one installation; the test goes on as another."""
    with Runtime() as runtime:
        helioai_index(runtime, inventory, "--export", tmp_path / "snapshot")
    monkeypatch.setenv("HELIOAI_DATA_DIR", str(tmp_path / "colleague"))
    return tmp_path / "snapshot"


def test_a_paraphrase_is_found_only_by_meaning(runtime, inventory, monkeypatch):
    helioai_index(runtime, inventory)
    assert ids(runtime, "oscillating shaking")[0] == MEANT
    assert ids(runtime, "C3 magnetic field") == ["cda/C3_CP_FGM_SPIN/BGSE"]
    checks = runtime.plugins.gather("helioai_checks", runtime=runtime, online=False)
    assert [check.status for check in checks if check.name == "semantic index"] == ["ok"]
    monkeypatch.setenv("HELIOAI_SEMANTIC_WEIGHT", "0")
    with Runtime() as by_words:
        assert ids(by_words, "oscillating shaking") == []


def test_embedding_resumes_and_repeats_no_text(runtime):
    index, events = runtime.indexes["semantic"], []
    task = Task(lambda progress: task.stopped.set())
    with pytest.raises(Cancelled):
        index.add(NEAR_TWINS * 2, task)
    kept = len(NEAR_TWINS) - index.missing(NEAR_TWINS)
    assert 0 < kept < len(NEAR_TWINS)
    index.add(NEAR_TWINS * 2, Task(events.append))
    assert (events[0].done, events[0].total) == (kept, len(NEAR_TWINS))
    assert index.missing(NEAR_TWINS) == 0


def test_near_twins_rank_exactly_and_alike_in_every_process(runtime):
    index, query = runtime.indexes["semantic"], "proton flux channel 17"
    index.add(NEAR_TWINS, Task())
    scores = index.similarities(query, NEAR_TWINS)
    exact = sorted(NEAR_TWINS, key=lambda text: (-scores[text], text))[:30]
    assert index.nearest(query, 30) == exact
    code = (
        "import json; from helioai.runtime import Runtime; from helioai.tasks import Task\n"
        "with Runtime() as runtime:\n"
        "    index = runtime.indexes['semantic']\n"
        f"    print(json.dumps(index.nearest({query!r}, 30)))\n"
        "    index.add(['Dust impact rate'], Task())"
    )
    assert json.loads(subprocess.check_output([sys.executable, "-c", code])) == exact
    assert index.nearest("dust impacts", 1) == ["Dust impact rate"]


def test_a_group_shares_a_server_and_outlives_it(server, inventory, tmp_path, monkeypatch):
    with Runtime() as first:
        assert "Embedding" in helioai_index(first, inventory).stderr
    monkeypatch.setenv("HELIOAI_DATA_DIR", str(tmp_path / "colleague"))
    with Runtime() as second:
        assert "Embedding" not in helioai_index(second, inventory).stderr
        assert ids(second, "oscillating shaking")[0] == MEANT
        assert not (tmp_path / "colleague" / "semantic").exists()
        server.kill()
        server.wait()
        result = search(second, "SYM-H")
        assert result["hits"][0]["id"] == "cda/OMNI_HRO_1MIN/SYM_H"
        assert "HELIOAI_CHROMA_URL" in result["notes"][0]


def test_vectors_travel_with_a_snapshot(snapshot):
    with Runtime() as runtime:
        assert "Embedding" not in helioai_index(runtime, "--import", snapshot).stderr
        assert ids(runtime, "oscillating shaking")[0] == MEANT


def test_a_snapshot_of_another_model_is_refused(snapshot, monkeypatch):
    monkeypatch.setenv("HELIOAI_EMBEDDING_MODEL", "sentence-transformers/all-MiniLM-L12-v2")
    with Runtime() as runtime:
        with pytest.raises(StorageError, match="made with the model 'all-MiniLM-L6-v2'"):
            helioai_index(runtime, "--import", snapshot)
        assert not (runtime.settings.data_dir / "index" / "catalogue.db").exists()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda v: v[:, ::-1].copy(), "not made by"),
        (lambda v: v * float("nan"), "not unit vectors"),
    ],
)
def test_vectors_are_checked_whatever_the_manifest_says(snapshot, change, reason):
    import numpy as np

    path = snapshot / "semantic.index"
    rows = np.load(path)
    rows["vector"] = change(rows["vector"])
    with path.open("wb") as file:
        np.save(file, rows)
    manifest = json.loads((snapshot / "manifest.json").read_text())
    manifest["sha256"][path.name] = hashlib.sha256(path.read_bytes()).hexdigest()
    (snapshot / "manifest.json").write_text(json.dumps(manifest))
    with Runtime() as runtime:
        with pytest.raises(StorageError, match=reason):
            helioai_index(runtime, "--import", snapshot)
        assert runtime.indexes["semantic"].nearest("density", 1) == []


def test_a_model_that_cannot_be_loaded_leaves_search_by_words(inventory, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.setenv("HELIOAI_EMBEDDING_MODEL", str(tmp_path / "empty"))
    with Runtime() as runtime:
        with pytest.raises(ConfigError, match="HELIOAI_EMBEDDING_MODEL"):
            helioai_index(runtime, inventory)
        assert ids(runtime, "SYM-H") == ["cda/OMNI_HRO_1MIN/SYM_H"]
