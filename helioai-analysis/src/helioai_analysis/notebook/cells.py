"""Turns a session's journal into cells, in the order in which things happened."""

from __future__ import annotations

import base64
import hashlib
import json
import sys
from collections.abc import Iterable
from typing import Any

from helioai.errors import StorageError
from helioai.events import Reply, User
from helioai.records import DatasetEntry, Step
from helioai.session import Session
from helioai_analysis.library import FORMAT_VERSION
from helioai_analysis.notebook import prose
from helioai_analysis.portable.values import echo
from helioai_analysis.portable.workbench import recipe_remarks
from helioai_analysis.sources import closure, imported_names, module_name, read_package

Cell = dict[str, Any]

_IMPORTER = "helioai_analysis/portable/embedding.py"
_WORKBENCH = "helioai_analysis.portable.workbench"
_LOADER = "helioai_series.storage:load_series"
_REGISTER = """

_modules = EmbeddedModules()
get_ipython().register_magic_function(_modules.add, "cell", "module")
get_ipython().run_line_magic("matplotlib", "inline")"""
_START = f"""from {_WORKBENCH} import Workbench

_bench = Workbench()
globals().update(_bench.helpers())  # np, plt, load_data, export, run_recipe, ..."""


class CellWriter:
    """`bundled` ends up holding the datasets that must be put in `folder`."""

    def __init__(self, session: Session, folder: str, bundle: bool) -> None:
        self.bundled: list[DatasetEntry] = []
        self._session = session
        self._folder = folder
        self._bundle = bundle
        self._cells: list[Cell] = []
        self._embedded: dict[str, str] = {}
        self._recipes: dict[str, str] = {}
        self._loaded: dict[str, DatasetEntry] = {}
        self._imported: set[str] = set()

    def write(self, fallback_library: dict[str, Any]) -> list[Cell]:
        """`fallback_library` serves a session that fetched data and ran no step."""
        entries = self._session.read(User, Reply, Step)
        steps = [entry for entry in entries if isinstance(entry, Step)]
        done = [step for step in steps if step.error is None]
        manifest = self._session.datasets()
        libraries = {name: self._library(name) for name in {step.library for step in done}}
        library = libraries[done[0].library] if done else fallback_library
        # The importer is not part of any result, and must match the line that registers it.
        self._code(read_package("helioai_analysis")[_IMPORTER] + _REGISTER, hidden=True)
        loaders = [self._loader(entry).partition(":")[0] for entry in manifest.values()]
        wanted = [_WORKBENCH, *loaders]
        for step in done:
            wanted += imported_names("step.py", step.code)
            wanted += [libraries[step.library]["recipes"][name] for name in step.recipes_run]
        self._imported.update(name.partition(".")[0] for name in wanted)
        self._set_up(library, wanted)
        for entry in entries:
            if isinstance(entry, User):
                self._markdown(prose.question(entry.text))
            elif isinstance(entry, Reply):
                self._markdown(prose.answer(entry.text))
            elif isinstance(entry, Step) and entry.error is None:
                self._set_up(libraries[entry.library], wanted)
                self._load(manifest[key] for key in entry.datasets)
                self._step(entry, libraries[entry.library])
        if not done:
            self._load(manifest.values())
        used = list(self._loaded.values())
        self._markdown(prose.acknowledgements(done, used))
        if len(done) < len(steps):
            self._markdown(prose.failures([step for step in steps if step.error is not None]))
        own = {module_name(path).partition(".")[0] for path in self._embedded}
        needs = prose.requirements(self._imported - own - sys.stdlib_module_names)
        folder = self._folder if self.bundled else None
        synthetic = any(entry.synthetic for entry in used)
        self._markdown(prose.introduction(self._session.id, needs, folder, synthetic))
        return [self._cells[-1], *self._cells[:-1]]

    def _library(self, name: str) -> dict[str, Any]:
        path = self._session.workspace / name
        try:
            library: dict[str, Any] = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise StorageError(f"Cannot read {path} ({error}); restore it from a backup.") from None
        if library["format"] > FORMAT_VERSION:
            raise StorageError(f"{path} is from a newer HelioAI; upgrade to open it.")
        return library

    def _set_up(self, library: dict[str, Any], wanted: list[str]) -> None:
        """Embed the helpers; again, if HelioAI was upgraded in the middle of the session."""
        needed = closure(wanted, library["helpers"] | library["packs"])
        if self._embed({path: text for path, text in needed.items() if path in library["helpers"]}):
            self._code(_START)
            self._loaded, self._recipes = {}, {}
            self._embedded = {p: t for p, t in self._embedded.items() if p in library["helpers"]}

    def _embed(self, sources: dict[str, str]) -> bool:
        changed = {path: text for path, text in sources.items() if self._embedded.get(path) != text}
        for path, text in changed.items():
            self._imported.update(name.partition(".")[0] for name in imported_names(path, text))
            # A cell magic needs a body.
            self._code(f"%%module {path}\n{text if text.strip() else '#'}", hidden=True)
        self._embedded |= changed
        return bool(changed)

    def _loader(self, entry: DatasetEntry) -> str:
        return _LOADER if self._bundle or entry.refetch is None else entry.refetch

    def _load(self, entries: Iterable[DatasetEntry]) -> None:
        imports, calls = set(), []
        for entry in entries:
            if entry.key in self._loaded:
                continue
            self._loaded[entry.key] = entry
            module, _, function = self._loader(entry).partition(":")
            arguments = entry.refetch_arguments or [entry.param_id, entry.start, entry.stop]
            if self._loader(entry) == _LOADER:
                self.bundled.append(entry)
                arguments = [f"{self._folder}/{entry.key}.npz"]
            imports.add(f"import {module}")
            listed = ", ".join(map(_literal, arguments))
            calls.append(
                f"_bench.add_data(\n    {_literal(entry.key)},\n    "
                f"{module}.{function}({listed}),\n    sha256={_literal(entry.sha256)},\n)"
            )
        if calls:
            self._code("\n".join([*sorted(imports), "", *calls]))

    def _step(self, step: Step, library: dict[str, Any]) -> None:
        self._embed(closure(imported_names("step.py", step.code), library["packs"]))
        for name in step.recipes_run:
            module = library["recipes"][name]
            sources = closure([module], library["packs"])
            digest = hashlib.sha256("".join(sources.values()).encode()).hexdigest()
            if self._recipes.get(name) != digest:
                self._recipes[name] = digest
                self._markdown(f"Source of the recipe `{name}` as it ran, SHA-256 `{digest}`.")
                self._embed(sources)
                self._code(f"_bench.recipes[{_literal(name)}] = {_literal(module)}", hidden=True)
        self._code(step.code, self._outputs(step), step=step.number)

    def _outputs(self, step: Step) -> list[Cell]:
        lines = [echo(v.name, v.value, v.units, v.uncertainty) for v in step.values]
        if step.recipe:
            lines += recipe_remarks(step.methods[-1].description, step.warnings)
        text = step.stdout + "".join(f"{line}\n" for line in lines)
        outputs: list[Cell] = [{"output_type": "stream", "name": "stdout", "text": text}] * bool(
            text
        )
        for file in (self._session.workspace / figure for figure in step.figures):
            if file.exists():
                data = {"image/png": base64.b64encode(file.read_bytes()).decode()}
                outputs.append({"output_type": "display_data", "metadata": {}, "data": data})
        return outputs

    def _markdown(self, text: str) -> None:
        self._cells.append({"cell_type": "markdown", "metadata": {}, "source": text})

    def _code(
        self, source: str, outputs: Iterable[Cell] = (), hidden: bool = False, step: int = 0
    ) -> None:
        metadata: dict[str, Any] = {"helioai": {"step": step}} if step else {}
        if hidden:
            metadata |= {"jupyter": {"source_hidden": True}, "tags": ["hide-input"]}
        cell = {"cell_type": "code", "metadata": metadata, "source": source, "outputs": [*outputs]}
        self._cells.append(cell | {"execution_count": None})


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
