"""Announces the data sources and their tools."""

from __future__ import annotations

from typing import TYPE_CHECKING

from helioai import Tool, hookimpl

if TYPE_CHECKING:
    from collections.abc import Iterator
    from pathlib import Path

    from helioai.records import Check, Product
    from helioai.runtime import Runtime
    from helioai.session import Session
    from helioai.sources import Source

_MOST_DATASETS_IN_CONTEXT = 20


@hookimpl
def helioai_tools() -> list[Tool]:
    from helioai_data.tools import get_timeseries

    return [get_timeseries]


@hookimpl
def helioai_sources(runtime: Runtime) -> list[Source]:
    from helioai.settings import variables
    from helioai_data.sources import ARCHIVE_TITLES, SampleSource, SpeasySource

    setting = variables("SPEASY_").get("SPEASY_CORE_DISABLED_PROVIDERS", "")
    disabled = setting.replace("cdaweb", "cda").replace("sscweb", "ssc").split(",")
    archives = [SpeasySource(name, runtime) for name in ARCHIVE_TITLES if name not in disabled]
    return [*archives, SampleSource()]


@hookimpl
def helioai_read_inventory(path: Path) -> list[Product] | None:
    from helioai_data.inventory import read_inventory

    return read_inventory(path)


@hookimpl
def helioai_context(session: Session) -> str | None:
    entries = list(session.datasets().values())[-_MOST_DATASETS_IN_CONTEXT:]
    listed = "; ".join(f"{e.key} = {e.param_id}, {e.start} to {e.stop}" for e in entries)
    return f"Datasets in this session: {listed}" if entries else None


@hookimpl
def helioai_checks(runtime: Runtime, online: bool) -> Iterator[Check]:
    from helioai import HelioAIError
    from helioai.records import Check
    from helioai.tasks import Task

    for source in runtime.sources.values():
        if online and source.remote:
            try:
                count = sum(1 for _ in source.products(Task()))
                yield Check(source.title, "ok", f"reachable, {count:,} products")
            except HelioAIError as error:
                yield Check(source.title, "warning", str(error))
