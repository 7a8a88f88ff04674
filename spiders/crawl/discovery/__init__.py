"""Finds a site's themes. Each way of finding them is a module here, and `ways` tries them from the cheapest."""

from themecrawl.spiders.crawl.discovery.results import SiteThemes
from themecrawl.spiders.crawl.discovery.ways import discover_themes

__all__ = ["SiteThemes", "discover_themes"]
