"""Finding plugins and asking them questions, so that one's fault never stops the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import pluggy
from importlib_metadata import EntryPoint, entry_points

from helioai import hookspecs
from helioai.log import Logger

log = Logger("plugins")

GROUP = "helioai"


@dataclass
class PluginInfo:
    name: str
    entry_point: EntryPoint | None = None
    problems: list[str] = field(default_factory=list)
    offers: dict[str, list[str]] = field(default_factory=dict)
    """Names announced so far, by hook."""

    @property
    def package(self) -> tuple[str, str]:
        """The distribution's name and version."""
        distribution = self.entry_point.dist if self.entry_point else None
        return (distribution.name, distribution.version) if distribution else (self.name, "")


class Plugins:
    def __init__(self) -> None:
        self.info: dict[str, PluginInfo] = {}
        self._manager = pluggy.PluginManager(GROUP)
        self._manager.add_hookspecs(hookspecs)

    @classmethod
    def discover(cls) -> Plugins:
        """Load every installed plugin, HelioAI's own first so that they keep their names."""
        plugins = cls()
        found = entry_points(group=GROUP)
        for point in sorted(found, key=lambda p: (not p.module.startswith("helioai_"), p.name)):
            plugins._load(PluginInfo(point.name, point), point.load)
        return plugins

    def register(self, plugin: object, name: str) -> None:
        """Add a plugin that is not installed as a package."""
        self._load(PluginInfo(name), lambda: plugin)

    def ask(self, hook: str, **arguments: Any) -> list[Any]:
        """Each plugin's answer to a hook, leaving out None."""
        return [answer for _, answer in self._answers(hook, arguments, lambda answer: answer)]

    def first(self, hook: str, **arguments: Any) -> Any:
        """The first answer that is not None. An error is the caller's, since it wants a result."""
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            answer = implementation.function(*map(arguments.get, implementation.argnames))
            if answer is not None:
                return answer
        return None

    def gather(self, hook: str, **arguments: Any) -> list[Any]:
        """The items of all answers to a hook that returns several."""
        return [item for _, items in self._answers(hook, arguments, list) for item in items]

    def named(self, hook: str, **arguments: Any) -> dict[str, Any]:
        """Announced things by name. Of two with one name, the first stays."""

        def with_names(items: Iterable[Any]) -> list[tuple[str, Any]]:
            return [(item if isinstance(item, str) else item.name, item) for item in items]

        things: dict[str, Any] = {}
        for info, items in self._answers(hook, arguments, with_names):
            info.offers[hook] = []
            for name, item in items:
                if name in things:
                    self._report(info, f"{hook}: the name {name!r} is already taken")
                else:
                    things[name] = item
                    info.offers[hook].append(name)
        return things

    def _load(self, info: PluginInfo, load: Callable[[], object]) -> None:
        if info.name in self.info:
            info.name = f"{info.name} ({info.package[0]})"
        self.info[info.name] = info
        try:
            self._manager.register(load(), info.name)
            self._manager.check_pending()
        except (Exception, SystemExit) as error:  # noqa: BLE001 - named and skipped
            if self._manager.has_plugin(info.name):
                self._manager.unregister(name=info.name)
            self._report(info, f"failed to load: {type(error).__name__}: {error}")

    def _answers(
        self, hook: str, arguments: dict[str, Any], realise: Callable[[Any], Any]
    ) -> list[tuple[PluginInfo, Any]]:
        answers = []
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            info = self.info[implementation.plugin_name]
            try:
                answer = implementation.function(*map(arguments.get, implementation.argnames))
                if answer is not None:
                    answers.append((info, realise(answer)))
            except Exception as error:  # noqa: BLE001 - named and skipped
                self._report(info, f"{hook} raised {type(error).__name__}: {error}")
        return answers

    def _report(self, info: PluginInfo, problem: str) -> None:
        if problem not in info.problems:
            info.problems.append(problem)
            log.warning(f"Plugin {info.name}: {problem}")
