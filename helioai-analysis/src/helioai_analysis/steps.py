"""Running a step for a session, and entering what it made in the journal."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from helioai import ToolContext, ToolError
from helioai.events import Artifact
from helioai.jsonable import JsonObject, jsonable
from helioai.records import LedgerValue, Method, Step
from helioai.session import LOCAL_USER, Session
from helioai_analysis.library import Libraries
from helioai_analysis.sandbox.pool import Sandboxes, Slot
from helioai_analysis.sandbox.process import Report

MAX_CODE_CHARS = 200_000
_UNCONFINED = (
    "Generated code runs with no isolation on this machine: it can read your files and use the "
    "network. See `helioai doctor`."
)


@dataclass(frozen=True)
class StepResult:
    step: int
    stdout: str
    figures: list[str]
    exports: JsonObject
    warnings: list[str]
    methods: list[Method]


def run_step(
    context: ToolContext, code: str, timeout_s: float | None = None, recipe: str | None = None
) -> StepResult:
    """Run code after the session's earlier steps. A failure raises ToolError, and is journalled."""
    session = context.session
    sandboxes = context.runtime.service(Sandboxes)
    settings = sandboxes.settings
    longest = max(settings.sandbox_max_timeout, settings.sandbox_timeout)
    if len(code) > MAX_CODE_CHARS:
        raise ToolError(f"The code is over {MAX_CODE_CHARS:,} characters; split it into steps.")
    if timeout_s is not None and not 0 < timeout_s <= longest:
        raise ToolError(f"The timeout must be above 0 and at most {longest:g} seconds.")
    if sandboxes.isolation == "none" and session.user != LOCAL_USER:
        raise ToolError("This machine cannot isolate code, so it runs none for other users.")
    # A habit from notebooks, which would be a syntax error here.
    code = re.sub(r"(?m)^%matplotlib.*$", "", code)
    library = context.runtime.service(Libraries).current()
    with sandboxes.slot(session.workspace) as slot:
        earlier = session.read(Step)
        step = Step(
            len(earlier) + 1, code, recipe, library=library.snapshot.save(session.workspace)
        )
        notes = _catch_up(context, sandboxes, slot, earlier, longest)
        report = _run(context, sandboxes, slot, step, timeout_s or settings.sandbox_timeout)
        if sandboxes.isolation == "none" and not earlier:
            notes.append(_UNCONFINED)
        step = _record(session, step, report)
        if step.error is None and recipe is None:
            slot.applied.append((step.number, code))
    if step.error is not None:
        details = {"step": step.number, "stdout": step.stdout, "role": report.role}
        raise ToolError(" ".join([step.error, *notes]), **{k: v for k, v in details.items() if v})
    return StepResult(
        step.number,
        step.stdout,
        [str(session.workspace / figure) for figure in step.figures],
        _exports(step),
        [*step.warnings, *notes],
        step.methods,
    )


def _catch_up(
    context: ToolContext, sandboxes: Sandboxes, slot: Slot, earlier: list[Step], timeout_s: float
) -> list[str]:
    """Bring the process to where the journal is, after a restart or another process's steps."""
    # A recipe run leaves no variables behind.
    wanted = [step for step in earlier if step.error is None and step.recipe is None]
    if slot.applied != [(step.number, step.code) for step in wanted[: len(slot.applied)]]:
        slot.clear()
    notes = []
    unrepeatable: set[int] = set()
    while len(slot.applied) < len(wanted):
        step = wanted[len(slot.applied)]
        context.task.progress("Restoring earlier variables", len(slot.applied), len(wanted))
        if step.number not in unrepeatable:
            report = _run(context, sandboxes, slot, step, timeout_s, replay=True)
            if report.error:
                unrepeatable.add(step.number)
                notes.append(
                    f"Step {step.number}'s variables could not be restored: {report.error}"
                )
                continue
        slot.applied.append((step.number, step.code))
    return notes


def _run(
    context: ToolContext,
    sandboxes: Sandboxes,
    slot: Slot,
    step: Step,
    timeout_s: float,
    replay: bool = False,
) -> Report:
    workspace = context.session.workspace
    if slot.process is None:
        slot.process = sandboxes.start(workspace, context.task)
    datasets = context.session.datasets()
    request = {
        "number": step.number,
        "code": step.code,
        "datasets": {key: str(workspace / entry.file) for key, entry in datasets.items()},
        "library": str(workspace / step.library),
        "replay": replay,
        "output_chars": sandboxes.settings.sandbox_output_chars,
    }
    process = slot.process
    report = process.run(request, timeout_s, context.task)
    if not process.alive:
        slot.clear()
    return report


def _record(session: Session, step: Step, report: Report) -> Step:
    code_file = session.workspace / "steps" / f"step_{step.number}.py"
    code_file.parent.mkdir(exist_ok=True)
    code_file.write_text(step.code, encoding="utf-8", errors="replace")
    figures = []
    for index, picture in enumerate(report.figures, start=1):
        figures.append(f"figures/step_{step.number}_{index}.png")
        file = session.workspace / figures[-1]
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(picture.png)
        file.with_suffix(".pdf").write_bytes(picture.pdf)
    manifest = session.datasets()
    datasets = [key for key in report.datasets if key in manifest]
    by_recipes = [line.method for line in report.values]
    documented = [method for method in report.methods if method not in by_recipes]
    step = replace(
        step,
        error=report.error,
        stdout=report.stdout,
        figures=figures,
        values=[
            LedgerValue(
                line.name,
                line.value,
                line.units,
                line.uncertainty,
                step.number,
                [key for key in datasets if line.datasets is None or key in line.datasets],
                line.method or (documented[0] if len(documented) == 1 else None),
            )
            for line in report.values
        ],
        datasets=datasets,
        methods=list(dict.fromkeys(report.methods)),
        warnings=report.warnings,
        recipes_run=list(dict.fromkeys(report.recipes)),
    )
    session.add(step)

    def show(kind: str, **fields: Any) -> None:
        session.add(Artifact(kind, step.number, **fields))

    show("code", path=str(code_file))
    for key in report.cards:
        if key in manifest:
            show("parameter_card", details=jsonable(manifest[key]))
    for method in step.methods:
        if method.name in step.recipes_run:
            show("recipe_used", details=jsonable(method))
    for figure in figures:
        show("image", path=str(session.workspace / figure))
    if step.values:
        show("exports", values=_exports(step))
    return step


def _exports(step: Step) -> JsonObject:
    return {
        line.name: {"value": line.value, "units": line.units, "uncertainty": line.uncertainty}
        for line in step.values
    }
