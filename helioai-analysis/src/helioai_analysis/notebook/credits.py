"""The acknowledgements of a notebook: methods, datasets, archives, software and BibTeX."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from helioai.records import DatasetEntry, Step
from helioai_analysis.notebook.prose import escaped, fenced

_SPDF = "of NASA's Space Physics Data Facility"
_ARCHIVES = {
    "cda": f"We thank the instrument teams and CDAWeb (https://cdaweb.gsfc.nasa.gov), {_SPDF}.",
    "ssc": f"Positions are from SSCWeb (https://sscweb.gsfc.nasa.gov), {_SPDF}.",
    # The wording that AMDA's rules of the road ask for.
    "amda": "Data analysis was performed with the AMDA science analysis system provided by the "
    "Centre de Données de la Physique des Plasmas (CDPP) supported by CNRS, CNES, Observatoire de "
    "Paris and Université Paul Sabatier, Toulouse.",
    "csa": "We thank the instrument teams and ESA's Cluster Science Archive "
    "(https://csa.esac.esa.int).",
}
_LABELS = {"pi": "PI", "doi": "DOI", "spase_id": "SPASE id"}
_NAME = r"(?:(?:van|von|de|der) )*[A-Z][^\W\d_]*(?:[-'][^\W\d_]+)*"
_AUTHORS = re.compile(rf"({_NAME}(?:(?:, | & | and ){_NAME})*( et al\.?)?),? \(?((?:19|20)\d\d)\b")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s{}]*[^\s{}.,;)]")


def acknowledgements(steps: Sequence[Step], datasets: Sequence[DatasetEntry], software: str) -> str:
    methods = dict.fromkeys((m.name, m.reference) for step in steps for m in step.methods)
    prefixes = dict.fromkeys(entry.param_id.partition("/")[0] for entry in datasets)
    entries = bibtex([reference for _, reference in methods], datasets)
    sections = {
        "Methods": "\n".join(f"- **{escaped(name)}**: {escaped(text)}" for name, text in methods),
        "Data": "\n".join(map(_dataset_line, datasets)),
        "Archives": "\n\n".join(_ARCHIVES[prefix] for prefix in prefixes if prefix in _ARCHIVES),
        "Software": software,
        "BibTeX": entries and fenced(entries, "bibtex"),
    }
    parts = [f"### {title}\n\n{text}" for title, text in sections.items() if text]
    return "\n\n".join(["## Methods and data acknowledgements", *parts])


def bibtex(references: Iterable[str], datasets: Iterable[DatasetEntry]) -> str:
    """An entry for each work that the references name, with only what they state about it."""
    entries: dict[str, dict[str, str]] = {}
    for work in (part.strip() for reference in references for part in reference.split("; ")):
        cited = list(_AUTHORS.finditer(work))
        for found, following in zip(cited, [*cited[1:], None], strict=False):
            note = work[found.start() : following.start() if following else None].strip(" ,.")
            authors = re.split(r", | & | and ", found[1].removesuffix(found[2] or ""))
            doi = _DOI.search(note)
            fields = {
                "author": " and ".join(authors + ["others"] * bool(found[2])),
                "year": found[3],
                "doi": doi[0] if doi else "",
                "note": note[: doi.end()] if doi else note,
            }
            key = re.sub(r"[^A-Za-z]", "", authors[0]) + found[3]
            while key in entries and entries[key]["doi"] != fields["doi"]:
                key += "b"
            entries.setdefault(key, fields)
    for entry in datasets:
        if doi := _DOI.search(entry.credit.get("doi", "")):
            title = (
                entry.param_id.rpartition("/")[0]
                if entry.param_id.count("/") > 1
                else entry.param_id
            )
            fields = {"author": entry.credit.get("pi", ""), "title": title, "doi": doi[0]}
            entries.setdefault(re.sub(r"\W+", "_", title), fields)
    return "\n\n".join(_entry(key, fields) for key, fields in entries.items())


def _entry(key: str, fields: dict[str, str]) -> str:
    def tex(name: str, text: str) -> str:
        return text if name == "doi" else re.sub(r"([&%_#$])", r"\\\1", re.sub(r"[{}\\]", "", text))

    lines = "".join(f"  {name} = {{{tex(name, text)}}},\n" for name, text in fields.items() if text)
    return f"@misc{{{key},\n{lines}}}"


def _dataset_line(entry: DatasetEntry) -> str:
    facts = [
        f"{entry.start} to {entry.stop}",
        "synthetic" if entry.synthetic else "",
        entry.version and f"version {entry.version}",
        *(f"{_LABELS.get(label, label)}: {text}" for label, text in entry.credit.items()),
        f"SHA-256 {entry.sha256}",
    ]
    return f"- **{escaped(entry.param_id)}**: {escaped('; '.join(filter(None, facts)))}"
