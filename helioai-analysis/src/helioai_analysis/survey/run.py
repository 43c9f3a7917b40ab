"""A survey from request to result."""

from __future__ import annotations

import hashlib
import json
import tempfile
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from itertools import islice
from pathlib import Path

from helioai import ToolContext, ToolError
from helioai.jsonable import JsonObject
from helioai.tasks import POLL_S, Task
from helioai_analysis.library import Libraries
from helioai_analysis.sources import closure
from helioai_analysis.survey.compute import Outcome, Work
from helioai_analysis.survey.events import Events, Job, Planner
from helioai_analysis.survey.feeds import Feeds, each, feeds_for, mapped
from helioai_analysis.survey.report import report
from helioai_analysis.survey.request import Request, SurveySettings
from helioai_analysis.survey.store import FORMAT_VERSION, Store
from helioai_analysis.survey.together import run_together, takes_all_events
from helioai_analysis.survey.workers import Workers, start_workers
from helioai_series import InputError, Recipe

_PASSING = ("unreachable", "timeout", "faulty_product")
_FATAL = ("unknown_product", "unknown_variable", "bad_file", "needs_hint")
_MOST_UNREACHABLE_IN_A_ROW = 12
_MOST_THREADS = 256
_PROGRESS_EVERY_S = 2.0


def survey(context: ToolContext, request: Request, settings: SurveySettings) -> JsonObject:
    library = context.runtime.service(Libraries).current()
    recipe = library.get(request.recipe)
    _check_names(recipe, request)
    with tempfile.TemporaryDirectory(dir=context.runtime.folder("tmp")) as folder:
        events = Events(context, request, Path(folder, "events.jsonl"))
        feeds = {role: feeds_for(context, given) for role, given in request.inputs.items()}
        try:
            if takes_all_events(recipe):
                return run_together(context, recipe, request, events, feeds)
            planner = Planner(recipe, request, events)
        except InputError as error:
            raise ToolError(str(error)) from None
        module = recipe.function.__module__
        code = closure([module], library.packs | library.snapshot.helpers)
        sources = {path: text for path, text in code.items() if path in library.packs}
        identity = [FORMAT_VERSION, context.session.user, recipe.name, code]
        fingerprint = _fingerprint([*identity, mapped(feeds, lambda feed: feed.identity)], planner)
        with closing(Store(context.runtime.folder("surveys") / f"{fingerprint}.db")) as store:
            resumed = store.begin(request.restart)
            if resumed < events.count:
                with closing(start_workers(settings)) as workers:
                    jobs = (job for job in planner.jobs() if store.get(job.number) is None)
                    work = Work(recipe.name, module, sources, {})
                    outcomes = _outcomes(
                        jobs,
                        lambda job: _do(job, feeds, work, workers),
                        workers.slots,
                        context.task,
                    )
                    with closing(outcomes):
                        _collect(outcomes, store, context.task, resumed, events.count)
            name = f"{recipe.name}_{fingerprint[:8]}"
            return report(context, name, recipe, events, each(feeds), store) | {
                "n_resumed": resumed
            }


def _check_names(recipe: Recipe, request: Request) -> None:
    """What would fail for every event is refused once."""
    for kind, given, known in (
        ("input", request.inputs, recipe.inputs),
        ("parameter", request.params, recipe.params),
    ):
        if unknown := [name for name in given if name not in known]:
            raise ToolError(
                f"{recipe.name} has no {kind} {unknown[0]!r}; use {', '.join(known) or 'none'}."
            )
    roles = recipe.describe()["inputs"]
    if lacking := [
        role for role in roles if roles[role]["required"] and role not in request.inputs
    ]:
        raise ToolError(
            f"{recipe.name} needs the inputs {', '.join(lacking)}; give a product for each."
        )


def _fingerprint(identity: list[object], planner: Planner) -> str:
    """The same for the same code, data and events, in whatever session."""
    digest = hashlib.sha256(json.dumps(identity, sort_keys=True).encode())
    for job in planner.jobs():
        digest.update(json.dumps(vars(job), sort_keys=True).encode())
    return digest.hexdigest()[:24]


def _do(job: Job, feeds: Feeds, work: Work, workers: Workers) -> Outcome:
    if job.error:
        return {"error": job.error}
    try:
        data = mapped(feeds, lambda feed: feed.fetch(job.start, job.stop))
    except ToolError as error:
        reason = error.details.get("reason")
        if reason in _FATAL:
            raise
        return {"error": str(error), "passing": reason in _PASSING, "reason": reason}
    outcome = workers.run(Work(work.name, work.module, work.sources, data | (job.params or {})))
    return outcome | {"synthetic": any(feed.origin.synthetic for feed in each(feeds))}


def _outcomes(
    jobs: Iterator[Job], do: Callable[[Job], Outcome], slots: int, task: Task
) -> Generator[tuple[int, Outcome], None, None]:
    """As they finish. Twice as many run as there are workers, so that fetching keeps ahead."""
    width = min(max(2 * slots, 4), _MOST_THREADS)
    threads = ThreadPoolExecutor(width)
    running: dict[Future[Outcome], int] = {}
    try:
        while True:
            running |= {
                threads.submit(do, job): job.number for job in islice(jobs, width - len(running))
            }
            if not running:
                return
            for future in wait(running, POLL_S, FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
            task.check()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _collect(
    outcomes: Iterator[tuple[int, Outcome]], store: Store, task: Task, done: int, total: int
) -> None:
    task.progress(f"Surveyed {done:,} of {total:,} events", done, total)
    reported, shown, unreachable = time.monotonic(), done, 0
    for number, outcome in outcomes:
        store.put(number, outcome)
        done += 1
        unreachable = unreachable + 1 if outcome.get("reason") == "unreachable" else 0
        if unreachable >= _MOST_UNREACHABLE_IN_A_ROW and done < total:
            raise ToolError(
                f"{outcome['error'].partition(';')[0]}, so the survey was paused; "
                "run it again to resume.",
                reason="unreachable",
            )
        # Each report is a line in the journal.
        due = time.monotonic() - reported > _PROGRESS_EVERY_S and (done - shown) * 200 >= total
        if due or done == total:
            reported, shown = time.monotonic(), done
            task.progress(f"Surveyed {done:,} of {total:,} events", done, total)
