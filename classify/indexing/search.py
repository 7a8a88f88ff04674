from themecrawl.classify.searching.search import SearchResults, search

__all__ = ["SearchResults", "search"]
