"""The Markdown parts of a notebook."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from importlib_metadata import PackageNotFoundError, packages_distributions, version

from helioai.records import DatasetEntry, Step

_ARCHIVES = {
    "cda": "CDAWeb, of NASA's Space Physics Data Facility (https://cdaweb.gsfc.nasa.gov)",
    "ssc": "SSCWeb, of NASA's Space Physics Data Facility (https://sscweb.gsfc.nasa.gov)",
    "amda": "AMDA, of the Centre de Données de la Physique des Plasmas (https://amda.irap.omp.eu)",
    "csa": "ESA's Cluster Science Archive (https://csa.esac.esa.int)",
}


def escaped(text: str) -> str:
    """Text that Markdown shows as it was typed."""
    return re.sub(r"([\\`*_\[\]<>$#|&!])", r"\\\1", text)


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def requirements(imported: Iterable[str]) -> list[str]:
    """`name==version` of the installed distributions that provide these top-level modules."""
    providers = packages_distributions()
    return sorted(
        {f"{name}=={version(name)}" for top in imported for name in providers.get(top, [])}
    )


def introduction(session_id: str, needs: Sequence[str], folder: str | None, synthetic: bool) -> str:
    try:
        maker = f"HelioAI (helioai-analysis {version('helioai-analysis')})"
    except PackageNotFoundError:
        maker = "HelioAI"
    parts = [
        f"# HelioAI session {escaped(session_id)}",
        f"Exported by {maker}, which this notebook does not need. It needs Python 3.11 or later "
        "and these libraries, given in the versions that the session used:",
        fenced(f"pip install {' '.join(needs)}"),
    ]
    if folder:
        parts.append(f"Keep the folder {escaped(folder)} beside it; it holds data.")
    if synthetic:
        parts.append("**This analysis uses synthetic data.**")
    parts.append("## Setup\n\nThe collapsed cells hold the very source of the helpers that ran.")
    return "\n\n".join(parts)


def question(text: str) -> str:
    return "## Question\n\n" + "\n".join(f"> {escaped(line)}" for line in text.splitlines())


def answer(text: str) -> str:
    # A model's Markdown is kept; its HTML and remote images are not.
    return "### Answer\n\n" + re.sub(r"<(?=[A-Za-z/!])", "&lt;", text).replace("![", "!\\[")


def acknowledgements(steps: Sequence[Step], datasets: Sequence[DatasetEntry]) -> str:
    lines = ["## Methods and data", ""]
    methods = dict.fromkeys((m.name, m.reference) for step in steps for m in step.methods)
    lines += [f"- **{escaped(name)}**: {escaped(reference)}" for name, reference in methods]
    for entry in datasets:
        facts = [
            f"{entry.start} to {entry.stop}",
            "synthetic" if entry.synthetic else "",
            entry.version and f"version {entry.version}",
            *(f"{label}: {text}" for label, text in entry.credit.items()),
            f"SHA-256 {entry.sha256}",
        ]
        lines.append(f"- **{escaped(entry.param_id)}**: {escaped('; '.join(filter(None, facts)))}")
    prefixes = dict.fromkeys(entry.param_id.partition("/")[0] for entry in datasets)
    if archives := [_ARCHIVES[prefix] for prefix in prefixes if prefix in _ARCHIVES]:
        lines += ["", f"Data came through speasy from {'; '.join(archives)}."]
    return "\n".join(lines)


def failures(steps: Sequence[Step]) -> str:
    parts = ["## Attempts that failed", "They changed no variable, and nothing above uses them."]
    for step in steps:
        parts += [f"Step {step.number}: {escaped(step.error or '')}", fenced(step.code, "python")]
    return "\n\n".join(parts)
