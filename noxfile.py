"""The project's chores. Run `uv run nox -l` to list them; plain `uv run nox` is what CI runs."""

import shutil
import tempfile
import tomllib
from pathlib import Path

import nox

nox.options.sessions = ["lint", "types", "tests", "build"]
# uv has already made the environment that nox runs in.
nox.options.default_venv_backend = "none"

ROOT = Path(__file__).parent
PACKAGES = tomllib.loads((ROOT / "uv.workspace.toml").read_text())["package"]


@nox.session
def lint(session: nox.Session) -> None:
    """ruff on all code, the lock file, and the rule that no plugin imports another."""
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("uv", "lock", "--check")
    session.run("python", "scripts/check_imports.py")


@nox.session
def types(session: nox.Session) -> None:
    """mypy --strict on the source."""
    sources = [f"{package['folder']}/src" for package in PACKAGES]
    session.run("mypy", "--strict", *sources, "scripts", "noxfile.py")


@nox.session
def tests(session: nox.Session) -> None:
    """The README's test command; further arguments go to pytest."""
    session.run("uv", "run", "pytest", *session.posargs)


@nox.session
def build(session: nox.Session) -> None:
    """Build each package into dist/, and answer a question with the wheels alone."""
    shutil.rmtree(ROOT / "dist", ignore_errors=True)
    wheels: list[Path] = []
    for package in PACKAGES:
        session.run("uv", "build", "--quiet", "--package", package["folder"])
        if package["extra"] == "default":
            wheels += (ROOT / "dist").glob(f"{package['folder'].replace('-', '_')}-*.whl")
    with tempfile.TemporaryDirectory() as folder, session.chdir(folder):
        python = str(Path(folder, "venv", "bin", "python"))
        session.run("uv", "venv", "--quiet", "venv")
        session.run("uv", "pip", "install", "--quiet", "--python", python, *wheels)
        settings = {"HELIOAI_DATA_DIR": f"{folder}/data", "HELIOAI_LLM_PROVIDER": "rules"}
        for arguments in ("What is theta_Bn of the shock in the sample?", "export"):
            session.run(python, "-m", "helioai", arguments, env=settings)


@nox.session(venv_backend="venv")
def semantic(session: nox.Session) -> None:
    """The semantic index with the real model and Chroma, in an environment of its own."""
    # pip finds the CPU build of torch, where uv would download gigabytes of CUDA.
    session.install("torch==2.13.0")
    packages = ("core", "series", "data", "index", "index-chroma")
    for_tests = ("pytest", "pytest-xdist", "cdflib", "nbclient")
    session.install(*for_tests, *(f"--editable=helioai-{name}" for name in packages))
    session.run("pytest", "tests/index_chroma", *session.posargs)


@nox.session
def dask(session: nox.Session) -> None:
    """A survey on a real Dask cluster on loopback that loses a worker."""
    session.run("pytest", "tests/survey/on_cluster.py", *session.posargs)


@nox.session
def bench_data(session: nox.Session) -> None:
    """Measure a 10,000-event survey and the loading of ten million samples."""
    session.run("python", "-m", "benchmarks.survey")
    session.run("python", "-m", "benchmarks.loading")


@nox.session
def bench(session: nox.Session) -> None:
    """Measure start-up and step times against their targets."""
    session.run("python", "-m", "benchmarks.startup")
    session.run("python", "-m", "benchmarks.answers")
