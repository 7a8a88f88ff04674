"""Scrapy spiders and their parts: the only code that fetches."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
