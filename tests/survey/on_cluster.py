"""Slow, so not collected by default: `nox -s dask` runs it."""

import json
import subprocess

from tests.support.surveys import COMMAND, dask_cluster, rows_of, wait_until, write_recipe


def test_a_cluster_that_loses_a_worker_gives_the_same_table(tmp_path, monkeypatch):
    monkeypatch.setenv("HELIOAI_RECIPES_DIR", write_recipe(tmp_path))
    log = tmp_path / "log"
    command = [*COMMAND, "--stop", "2021-01-21", "--param", f"log={log}", "--restart"]
    local = json.loads(subprocess.check_output(command))
    log.write_text("")
    with (
        dask_cluster(tmp_path) as (address, workers),
        subprocess.Popen([*command, "--scheduler", address], stdout=subprocess.PIPE) as survey,
    ):
        wait_until(lambda: len(log.read_text().splitlines()) > 60)
        workers[0].kill()
        clustered = json.loads(survey.communicate()[0])
    assert (clustered["n_resumed"], clustered["n_ok"]) == (0, 240)
    assert rows_of(clustered) == rows_of(local)
