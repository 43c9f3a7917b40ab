"""Runs steps in one lasting namespace, as a notebook runs cells. This is inside the sandbox."""

from __future__ import annotations

import ast
import json
import linecache
import re
import traceback
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from helioai_analysis.portable.embedding import EmbeddedModules
from helioai_analysis.portable.workbench import Notes, Workbench
from helioai_analysis.sandbox.figures import Figures
from helioai_series import InputError
from helioai_series.storage import load_series

_MAX_ERROR_CHARS = 2000


class Interpreter:
    def __init__(self) -> None:
        self._bench = Workbench(printing=False)
        self._namespace = {"__name__": "__main__", **self._bench.helpers()}
        self._modules = EmbeddedModules()
        self._library = ""
        self._sources_of: dict[str, list[str]] = {}
        self._figures = Figures()

    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        """Run a step and report on it. After an `error`, the namespace is not to be used again."""
        filename = f"<step {request['number']}>"
        notes = self._bench.notes = Notes()
        try:
            self._prepare(request)
            self._figures.begin(rendering=not request["replay"])
            tree = ast.parse(request["code"], filename)
            self._execute(tree, request["code"], filename)
            figures = self._figures.end()
        except BaseException as error:  # noqa: BLE001 - whatever the code raised is its result
            return {"error": _explain(error, filename), "role": _role(error)}
        datasets = self._trace_datasets(tree, [*notes.datasets, *notes.cards])
        return {**vars(notes), "datasets": datasets, "figures": figures}

    def _prepare(self, request: dict[str, Any]) -> None:
        self._bench.datasets = {k: partial(load_series, p) for k, p in request["datasets"].items()}
        if request["library"] != self._library:
            self._library = request["library"]
            library = json.loads(Path(self._library).read_text(encoding="utf-8"))
            self._bench.recipes = library["recipes"]
            for path, source in library["packs"].items():
                self._modules.add(path, source)

    def _execute(self, tree: ast.Module, code: str, filename: str) -> None:
        linecache.cache[filename] = (len(code), None, code.splitlines(keepends=True), filename)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr) or code.rstrip().endswith(";"):
            exec(compile(tree, filename, "exec", dont_inherit=True), self._namespace)
            return
        body = ast.Module(tree.body[:-1], [])
        exec(compile(body, filename, "exec", dont_inherit=True), self._namespace)
        expression = compile(ast.Expression(last.value), filename, "eval", dont_inherit=True)
        value = eval(expression, self._namespace)
        drawn = value[0] if isinstance(value, list) and value else value
        if value is not None and not type(drawn).__module__.startswith("matplotlib"):
            print(repr(value))

    def _trace_datasets(self, tree: ast.Module, loaded: list[str]) -> list[str]:
        """The datasets a step loaded, and those behind the earlier variables that it names."""
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        read = [node.id for node in names if isinstance(node.ctx, ast.Load)]
        inherited = [key for name in read for key in self._sources_of.get(name, [])]
        datasets = list(dict.fromkeys([*loaded, *inherited]))
        for node in names:
            value = self._namespace.get(node.id)
            if not callable(value) and not isinstance(value, ModuleType):
                self._sources_of[node.id] = datasets
        return datasets


def _role(error: BaseException) -> str | None:
    return error.role if isinstance(error, InputError) else None


def _explain(error: BaseException, filename: str) -> str:
    text = str(error)[:_MAX_ERROR_CHARS]
    if isinstance(error, InputError):
        return text
    if isinstance(error, MemoryError):
        text = "the step needs more memory than HELIOAI_SANDBOX_MEMORY_MB allows; use less data"
    elif isinstance(error, PermissionError) and error.filename:
        text += " (files go in the working folder; figures are kept without being saved)"
    elif isinstance(error, PermissionError):
        text += " (the sandbox has no network; fetch data with tools)"
    elif "'Series'" in text:
        text += " (a dataset's numbers are in .values and its times in .time)"
    elif isinstance(error, TypeError) and re.search("datetime|DateTime", text):
        text += " (compare .time with np.datetime64('...'), or use .between(start, stop))"
    own = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == filename]
    where = f" [line {own[-1].lineno}: {(own[-1].line or '')[:200]}]" if own else ""
    return f"{type(error).__name__}: {text}{where}"
