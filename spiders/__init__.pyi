from .pipeline import LibraryPipeline as LibraryPipeline
from .themes import ThemeSpider as ThemeSpider
