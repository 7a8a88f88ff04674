"""The registry of plugins."""

from themecrawl.plugins.loading import Plugins, load_registry

__all__ = ["Plugins", "load_registry"]
