"""Where CPU work runs, and how it tells its progress."""

from themecrawl.ingest.workers.executors import cores, executor, ordered_map, width_of

__all__ = ["cores", "executor", "ordered_map", "width_of"]
