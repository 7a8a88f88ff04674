"""Fills the registry: the built-in plugins, installed ones, a folder of the user's, and rule files."""

import logging
import pkgutil
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.systems.base import System
from themecrawl.ingest.wrappers.base import Wrapper
from themecrawl.ingest.wrappers.loading import LoadFailure, Plugin, PluginFile, PluginOrigin, SystemPlugin, plugins_in
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.ingest.wrappers.rules import read_rules

ENTRY_POINT_GROUP = "themecrawl.plugins"

Plugins = bool | Sequence[type[Wrapper] | type[System]] | Registry

_log = logging.getLogger(__name__)


def load_registry(
    plugins: Plugins = True, folder: Path | str | None = None, rules: Path | str | None = None
) -> Registry:
    """The sites' wrappers and the publishing systems. A plugin that fails to load is named in the log and `failures`.

    `plugins` is True for the built-in and installed ones, False for neither, or your own classes, which then come
    before those. `folder` holds plugin files, and `rules` is a checkout of ftr-site-config. A registry is returned as
    it is. Loading is cached until a plugin file changes, or a rule file comes or goes.
    """
    if isinstance(plugins, Registry):
        return plugins
    given: tuple[Any, ...] = (
        () if isinstance(plugins, bool) else tuple(plugins) if isinstance(plugins, Sequence) else (plugins,)
    )
    files = _plugin_files(_folder(folder, "--plugins")) if folder else ()
    checkout = _folder(rules, "--rules") if rules else None
    return _registry(bool(plugins), given, files, checkout, checkout.stat().st_mtime_ns if checkout else 0)


@lru_cache(maxsize=16)
def _registry(
    standard: bool,
    given: tuple[type[Wrapper] | type[System], ...],
    files: tuple[PluginFile | LoadFailure, ...],
    rules: Path | None,
    rules_changed: int,
) -> Registry:
    found = [*given, *files, *(_installed() + _built_in() if standard else ())]
    registry = Registry(
        (entry for entry in found if not isinstance(entry, PluginFile | LoadFailure)),
        (entry for entry in found if isinstance(entry, PluginFile)),
        read_rules(rules) if rules else None,
        (entry for entry in found if isinstance(entry, LoadFailure)),
    )
    for failure in registry.failures:
        _log.warning("%s", failure)
    return registry


@cache
def _built_in() -> tuple[Plugin | SystemPlugin, ...]:
    found: list[Plugin | SystemPlugin] = []
    for package in map(import_module, ("themecrawl.plugins.sites", "themecrawl.plugins.systems")):
        for file in pkgutil.iter_modules(package.__path__):
            module = import_module(f"{package.__name__}.{file.name}")
            found += plugins_in(module, PluginOrigin.BUILT_IN, module.__file__ or "")
    return tuple(found)


@cache
def _installed() -> tuple[Plugin | SystemPlugin | LoadFailure, ...]:
    found: list[Plugin | SystemPlugin | LoadFailure] = []
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        location = f"{entry.name} = {entry.value}"
        try:
            found += plugins_in(entry.load(), PluginOrigin.INSTALLED, location)
        except (Exception, SystemExit) as error:
            found.append(LoadFailure.of(location, error))
    return tuple(found)


def _folder(path: Path | str, option: str) -> Path:
    if not (folder := Path(path).expanduser()).is_dir():
        raise ThemecrawlError(f"{path} is not a folder. Name an existing one with {option}.")
    return folder.resolve()


def _plugin_files(folder: Path) -> tuple[PluginFile | LoadFailure, ...]:
    return tuple(_plugin_file(path) for path in sorted(folder.glob("*.py")) if not path.name.startswith(("_", ".")))


def _plugin_file(path: Path) -> PluginFile | LoadFailure:
    try:
        return PluginFile(str(path), path.read_bytes())
    except OSError as error:
        return LoadFailure.of(str(path), error)
