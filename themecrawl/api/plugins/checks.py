"""Checks plugins: against their fixtures, and against their sites."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import unified_diff
from pathlib import Path

from themecrawl.api.plugins.catalogue import file_of
from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.extraction.listings.indexes import read_index
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.scripted.replies import paging_for
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.ingest.wrappers.base import as_tuple, declared
from themecrawl.ingest.wrappers.fixtures import Fixture, PageKind, Values, fixture_paths, values_of
from themecrawl.ingest.wrappers.loading import LoadFailure, Plugin, PluginOrigin
from themecrawl.ingest.wrappers.registry import Registry, address_of
from themecrawl.plugins.loading import Plugins, load_registry


@dataclass(frozen=True, slots=True)
class PageCheck:
    plugin: str
    page: str
    """A fixture's file, or an address."""
    found: Values = field(default_factory=dict)
    problems: dict[str, list[str]] = field(default_factory=dict)
    """For each field that is wrong, a diff from the expected value, or the reason."""
    updated: bool = False


@dataclass(frozen=True, slots=True)
class PluginCheck:
    passed: bool
    pages: tuple[PageCheck, ...]
    untested: tuple[str, ...]
    """The plugins for which there was no page to try."""
    failures: tuple[LoadFailure, ...]


def check_plugins(
    names: Sequence[str] = (),
    folder: Path | str | None = None,
    *,
    plugins: Plugins = True,
    live: bool = False,
    update: bool = False,
    delay: float = 1.0,
    on_progress: OnProgress = unwatched,
) -> PluginCheck:
    """Replay the fixtures of the plugins named by class, file or site; by default the folder's, or else all.

    `live` also tries each site's theme index, its first theme and that theme's first article, `delay` seconds apart.
    `update` accepts what the folder's plugins find now as their expected values.
    """
    registry = load_registry(plugins if names or not folder else False, folder)
    if update and not folder:
        raise ThemecrawlError("--update rewrites your own fixtures only. Name their folder with --plugins.")
    if folder and not registry.plugins and not registry.systems and not registry.failures:
        raise ThemecrawlError(
            f"{folder} holds no plugin. Make one with: themecrawl plugins new SITE --plugins {folder}"
        )
    by_file: dict[Path | None, list[Plugin]] = defaultdict(list)
    for plugin in registry.plugins:
        by_file[file_of(plugin)].append(plugin)
    chosen = _chosen(by_file, as_tuple(names))
    pages: list[PageCheck] = []
    untested = []
    for done, (file, versions) in enumerate(chosen.items()):
        on_progress(done, len(chosen))
        paths = fixture_paths(file) if file else []
        checks = [_replay(path, versions, update and versions[0].origin is PluginOrigin.FOLDER) for path in paths]
        checks.extend(_try_site(versions, paths, delay) if live else ())
        pages.extend(checks)
        if not checks:
            untested.append(versions[0].wrapper.__name__)
    passed = not registry.failures and all(page.updated or not page.problems for page in pages)
    return PluginCheck(passed, tuple(pages), tuple(untested), tuple(registry.failures))


def _chosen(by_file: dict[Path | None, list[Plugin]], names: Sequence[str]) -> dict[Path | None, list[Plugin]]:
    if not names:
        return by_file
    chosen = {}
    for name in names:
        spellings = {name.lower().removesuffix(".py"), site_of(address_of(name))}
        files = [file for file, versions in by_file.items() if spellings & _names_of(file, versions)]
        if not files:
            advice = "Name a folder with --plugins or folder=." if Path(name).is_dir() else "`plugins list` shows all."
            raise ThemecrawlError(f"No plugin is called {name}. {advice}")
        chosen.update({file: by_file[file] for file in files})
    return chosen


def _names_of(file: Path | None, versions: Sequence[Plugin]) -> set[str]:
    sites = (site_of(address_of(domain)) for plugin in versions for domain in as_tuple(plugin.wrapper.domains))
    return {*sites, *(plugin.wrapper.__name__.lower() for plugin in versions), *([file.stem.lower()] if file else [])}


def _replay(path: Path, versions: Sequence[Plugin], update: bool) -> PageCheck:
    name = versions[0].wrapper.__name__
    try:
        fixture = Fixture.load(path)
        reading = Registry(versions).read(fixture.page(), fixture.kind.selectors)
    except (ThemecrawlError, OSError) as error:
        return PageCheck(name, str(path), problems={"fixture": [str(error)]})
    found = values_of(reading, fixture.kind)
    diffs = {name: _diff(fixture.expected.get(name), found.get(name)) for name in {**fixture.expected, **found}}
    problems = {name: diff for name, diff in diffs.items() if diff} | {
        name: [why] for name, why in reading.errors.items()
    }
    updated = update and bool(problems) and bool(found) and not reading.errors
    if updated:
        replace(fixture, expected=found).save()
    return PageCheck(reading.wrapper or name, str(path), found, problems, updated)


def _diff(expected: object, found: object) -> list[str]:
    lines = list(unified_diff(_lines(expected), _lines(found), n=0))[2:]
    return [f"{line[0]} {line[1:]}" for line in lines if not line.startswith("@@")]


def _lines(value: object) -> list[str]:
    if isinstance(value, list):
        return [str(line) for line in value]
    return [str(value)] if value else []


def _try_site(versions: Sequence[Plugin], fixtures: Sequence[Path], delay: float) -> Iterator[PageCheck]:
    """Each page gives the address of the next. Where none does, a fixture's address is taken."""
    from themecrawl.api.plugins.watching import paging_problem
    from themecrawl.spiders.fetching import fetch_page

    registry = Registry(versions)
    name = versions[0].wrapper.__name__
    known = _addresses(fixtures)
    url = next((plugin.wrapper.theme_index for plugin in versions if plugin.wrapper.theme_index), None)
    for kind in PageKind:
        address = url or known.get(kind)
        if not address:
            continue
        url = None
        try:
            time.sleep(delay)
            raw = fetch_page(address, delay=delay)
            page = Page(raw.body, raw.url, raw.content_type)
        except ThemecrawlError as error:
            yield PageCheck(name, address, problems={"page": [str(error)]})
            continue
        reading = registry.read(page, kind.selectors)
        problems = {name: [reading.errors.get(name, "matches nothing")] for name in reading.unmatched}
        if not reading.wrapper and any(declared(plugin.wrapper, kind.selectors) for plugin in versions):
            problems["page"] = [f"The plugin does not serve {page.url}."]
        paging = paging_for(page.url, registry)
        if paging and kind is PageKind.LISTING:
            time.sleep(delay)
            if problem := paging_problem(raw, paging, registry, delay):
                problems["paging"] = [problem]
        yield PageCheck(reading.wrapper or name, address, values_of(reading, kind), problems)
        url = _first_link(page, kind, registry)


def _first_link(page: Page, kind: PageKind, registry: Registry) -> str | None:
    if kind is PageKind.INDEX:
        urls: Sequence[str] = [theme.url for theme in read_index(page, registry).themes]
    else:
        urls = read_listing(page, registry).article_urls if kind is PageKind.LISTING else ()
    return next((url for url in urls if site_of(url) == site_of(page.url)), None)


def _addresses(fixtures: Sequence[Path]) -> dict[PageKind, str]:
    found = {}
    for path in reversed(fixtures):
        try:
            fixture = Fixture.load(path)
        except ThemecrawlError:
            continue  # Its replay says so.
        if fixture.live:
            found[fixture.kind] = fixture.url
    return found
