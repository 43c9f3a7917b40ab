"""What a survey leaves in the session: its table, a saved catalogue and a step that sums it up."""

from __future__ import annotations

import dataclasses
import json

import numpy as np

from helioai import ToolContext, ToolError
from helioai.jsonable import JsonObject
from helioai.records import DatasetEntry
from helioai.session import Session
from helioai_analysis.survey.events import Events
from helioai_analysis.survey.feeds import Feed
from helioai_analysis.survey.store import Store
from helioai_analysis.survey.table import Table
from helioai_series import Origin, Recipe, Series
from helioai_series.quality import assess
from helioai_series.storage import save_series
from helioai_series.times import iso, parse_time

_SUMMARY = """\
from helioai_series.summary import plot_survey, statistics

survey = load_data({key})  # one row for each event with a result
document_method({recipe}, {reference}, {method})
export("events_surveyed", {count})
export("events_with_result", len(survey))
survey_units = {units}
for statistic in statistics(survey, survey_units):
    export(*statistic)
plot_survey(survey, survey_units, {title})"""


def report(
    context: ToolContext, name: str, recipe: Recipe, events: Events, feeds: list[Feed], store: Store
) -> JsonObject:
    table = Table(events, store)
    folder = context.session.workspace / "surveys"
    folder.mkdir(parents=True, exist_ok=True)
    products = ", ".join(dict.fromkeys(feed.param_id for feed in feeds))
    data = "synthetic " * table.is_synthetic + products
    about = f"{recipe.name} on {data}, for each event of {events.name}."
    csv_file, votable = folder / f"{name}.csv", folder / f"{name}.xml"
    table.write_csv(csv_file)
    table.write_votable(votable, f"{about} {recipe.reference}")
    saved = context.call("save_catalog", name=name, catalog_id=str(votable), overwrite=True)
    result = {
        "n_events": events.count,
        "n_ok": table.n_ok,
        "n_failed": events.count - table.n_ok,
        "n_with_warnings": table.n_warned,
        "failures": table.failures,
        "table": csv_file,
        "catalog_id": saved["catalog_id"],
        "synthetic": table.is_synthetic,
        "warnings": list(events.notes),
    }
    if not table.scalars:
        return result
    credit = {key: text for feed in feeds for key, text in feed.origin.credit.items()}
    origin = Origin(products, synthetic=table.is_synthetic, credit=credit)
    key = _keep(context.session, name, _as_series(table, events.time_column, origin), about)
    texts = {
        "key": key,
        "recipe": f"Survey with {recipe.name}",
        "reference": recipe.reference,
        "method": f"{about} Medians and quartiles are over the events with a result.",
        "units": table.scalars,
        "title": f"{recipe.name}: {table.n_ok:,} of {events.count:,} events of {events.name}",
    }
    literals = {field: json.dumps(text, ensure_ascii=False) for field, text in texts.items()}
    try:
        step = context.call("run_python", code=_SUMMARY.format(count=events.count, **literals))
    except ToolError as error:
        return result | {"key": key, "warnings": [*events.notes, f"No summary was made: {error}"]}
    return result | {"key": key, "figures": step["figures"], "exports": step["exports"]}


def _as_series(table: Table, time_column: str, origin: Origin) -> Series:
    names = list(table.scalars)
    time = np.empty(table.n_ok, dtype="datetime64[ns]")
    values = np.full((table.n_ok, len(names), 2), np.nan)
    done = (pair for pair in table.outcomes() if "error" not in pair[1])
    for row, (event, outcome) in enumerate(done):
        time[row] = parse_time(event[time_column])
        for column, name in enumerate(names):
            pair = outcome["values"].get(name, [None] * 2)[:2]
            values[row, column] = [one if isinstance(one, int | float) else np.nan for one in pair]
    return Series(
        time,
        values.reshape(len(time), -1),
        columns=tuple(name + end for name in names for end in ("", "_uncertainty")),
        origin=dataclasses.replace(origin, start=iso(time.min()), stop=iso(time.max())),
    )


def _keep(session: Session, name: str, series: Series, description: str) -> str:
    """The key of the results as a dataset, which the summary and later steps load."""
    key = f"{name}_{series.sha256[:4]}"
    if key not in session.datasets():
        origin, quality = series.origin, assess(series)
        entry = DatasetEntry(
            *(key, origin.param_id, origin.start, origin.stop, f"data/{key}.npz", series.sha256),
            units=None,
            frame=None,
            columns=list(series.columns),
            shape=list(series.values.shape),
            missing_pct=quality.missing_pct,
            quality=dataclasses.asdict(quality) | {"events": len(series)},
            description=f"Results of {description}",
            synthetic=origin.synthetic,
            credit=origin.credit,
        )
        (session.workspace / "data").mkdir(exist_ok=True)
        save_series(
            series.replace(name=name, description=entry.description), session.workspace / entry.file
        )
        session.add(entry)
    return key
