"""Turns a plugin's code into wrappers and publishing systems."""

import sys
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from types import ModuleType

from themecrawl.ingest.systems.base import System
from themecrawl.ingest.wrappers.base import Wrapper, as_tuple


class PluginOrigin(StrEnum):
    """Where a plugin came from. An earlier origin wins over a later one."""

    GIVEN = "given"
    FOLDER = "folder"
    INSTALLED = "installed"
    BUILT_IN = "built-in"
    RULES = "rules"


@dataclass(frozen=True, slots=True)
class Plugin:
    wrapper: type[Wrapper]
    origin: PluginOrigin = PluginOrigin.GIVEN
    location: str = ""
    """Its file, or its entry point."""


@dataclass(frozen=True, slots=True)
class SystemPlugin:
    system: type[System]
    origin: PluginOrigin = PluginOrigin.GIVEN
    location: str = ""


@dataclass(frozen=True, slots=True)
class PluginFile:
    """A file's source, so that a worker on another machine can load it too."""

    path: str
    source: bytes


@dataclass(frozen=True, slots=True)
class LoadFailure:
    location: str
    reason: str

    @classmethod
    def of(cls, location: str, error: BaseException) -> "LoadFailure":
        return cls(location, f"{type(error).__name__}: {error}")

    def __str__(self) -> str:
        return f"The plugin {self.location} did not load, and is left out. {self.reason}"


def plugins_in(
    holder: object, origin: PluginOrigin = PluginOrigin.GIVEN, location: str = ""
) -> list[Plugin | SystemPlugin]:
    """The plugins of a module, a list or a single class. Raises if there is none, or one is unusable."""
    if isinstance(holder, ModuleType):
        own = (value for value in vars(holder).values() if _is_plugin(value) and _is_from(value, holder))
        found = list(dict.fromkeys(own))
    else:
        found = list(holder) if isinstance(holder, list | tuple) else [holder]
    if not found:
        raise ValueError("it defines no subclass of Wrapper that has `domains`, and none of System")
    return [
        SystemPlugin(value, origin, location) if _is_system(value) else Plugin(_usable(value), origin, location)
        for value in found
    ]


def run(file: PluginFile) -> ModuleType:
    """Execute a file as a module that nothing else can import, so it shadows nothing."""
    module = ModuleType(f"themecrawl_plugin_{id(file)}")
    module.__file__ = file.path
    # Dataclasses look their module up while they are defined.
    sys.modules[module.__name__] = module
    try:
        exec(compile(file.source, file.path, "exec"), vars(module))
    finally:
        del sys.modules[module.__name__]
    return module


def _is_plugin(value: object) -> bool:
    """A wrapper without domains is only a base for others."""
    return _is_system(value) or (isinstance(value, type) and issubclass(value, Wrapper) and bool(value.domains))


def _is_system(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, System)


def _is_from(wrapper: type, module: ModuleType) -> bool:
    return f"{wrapper.__module__}.".startswith(f"{module.__name__}.")


def _usable(wrapper: object) -> type[Wrapper]:
    if not isinstance(wrapper, type) or not issubclass(wrapper, Wrapper):
        raise TypeError(f"{wrapper!r} is not a subclass of Wrapper")
    if not wrapper.domains or not all(isinstance(domain, str) and domain for domain in as_tuple(wrapper.domains)):
        raise ValueError(f'{wrapper.__name__} needs its hosts, as in `domains = ("news.example",)`')
    if not all(isinstance(path, str) and path.startswith("/") for path in as_tuple(wrapper.paths)):
        raise ValueError(f'the paths of {wrapper.__name__} must start with a slash, as in `paths = ("/sport/",)`')
    if not isinstance(wrapper.until, date | None):
        raise TypeError(f"{wrapper.__name__}.until must be a date, as in `until = date(2026, 3, 1)`")
    wrapper()
    return wrapper
