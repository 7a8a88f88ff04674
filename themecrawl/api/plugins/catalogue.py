"""Says which plugins there are, and how far each has been checked."""

import inspect
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from themecrawl.ingest.wrappers.base import as_tuple, declared
from themecrawl.ingest.wrappers.fixtures import fixture_paths
from themecrawl.ingest.wrappers.loading import LoadFailure, Plugin, PluginOrigin
from themecrawl.plugins.loading import Plugins, load_registry


@dataclass(frozen=True, slots=True)
class PluginEntry:
    name: str
    domains: tuple[str, ...]
    paths: tuple[str, ...]
    until: date | None
    origin: PluginOrigin
    location: str
    theme_index: str | None
    checked: dict[str, str]
    """For each selector that a saved real page confirmed, the date of the newest such page."""
    unchecked: tuple[str, ...]
    fixtures: int


@dataclass(frozen=True, slots=True)
class SystemEntry:
    name: str
    origin: PluginOrigin
    location: str


@dataclass(frozen=True, slots=True)
class PluginList:
    plugins: tuple[PluginEntry, ...]
    rule_files: int
    failures: tuple[LoadFailure, ...]
    systems: tuple[SystemEntry, ...]


def list_plugins(
    plugins: Plugins = True, folder: Path | str | None = None, rules: Path | str | None = None
) -> PluginList:
    """The wrappers and publishing systems that these arguments load, the user's first. See `load_registry`."""
    registry = load_registry(plugins, folder, rules)
    ordered = sorted(registry.plugins, key=lambda plugin: list(PluginOrigin).index(plugin.origin))
    systems = (SystemEntry(plugin.system.__name__, plugin.origin, plugin.location) for plugin in registry.systems)
    return PluginList(tuple(map(_entry, ordered)), len(registry.rules), tuple(registry.failures), tuple(systems))


def file_of(plugin: Plugin) -> Path | None:
    """The file beside which its fixtures lie. A class from a notebook has none."""
    if plugin.origin is PluginOrigin.FOLDER:
        return Path(plugin.location)
    try:
        return Path(inspect.getfile(plugin.wrapper))
    except (OSError, TypeError):
        return None


def _entry(plugin: Plugin) -> PluginEntry:
    wrapper, file = plugin.wrapper, file_of(plugin)
    # A subclass has selectors of its own, so it does not inherit its parent's record.
    newest = {name: day for day, names in sorted(vars(wrapper).get("checked", {}).items()) for name in names.split()}
    selectors = [name for name in declared(wrapper) if name != "strip"]
    return PluginEntry(
        name=wrapper.__name__,
        domains=as_tuple(wrapper.domains),
        paths=as_tuple(wrapper.paths),
        until=wrapper.until,
        origin=plugin.origin,
        location=plugin.location,
        theme_index=wrapper.theme_index,
        checked={name: newest[name] for name in selectors if name in newest},
        unchecked=tuple(name for name in selectors if name not in newest),
        fixtures=len(fixture_paths(file)) if file else 0,
    )
