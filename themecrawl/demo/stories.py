"""The demo's made-up stories, composed the same way every time from the sentences in material.toml."""

import re
import tomllib
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from functools import cache
from importlib.resources import files
from random import Random
from string import Template

from themecrawl.ingest.labels import join_label
from themecrawl.ingest.records import Kind, Paragraph

STORY_COUNT = 216
_FIRST_MORNING = datetime(2026, 1, 5, 7, tzinfo=timezone(timedelta(hours=1)))
_CHOICE = re.compile(r"<([^>]*)>")


@dataclass(frozen=True, slots=True)
class SiteTheme:
    """A theme of the site, and what its stories are composed of."""

    section: str
    name: str
    neighbours: list[str]
    events: list[list[str]]
    details: list[str]
    quotes: list[str]

    @property
    def label(self) -> str:
        return join_label((self.section, self.name))

    @property
    def path(self) -> str:
        return f"/themes/{self.name.lower()}/"


@dataclass(frozen=True, slots=True)
class Story:
    """What a perfect crawl would store."""

    number: int
    title: str
    summary: str
    published: datetime
    themes: tuple[SiteTheme, ...]
    content: tuple[Paragraph, ...]

    @property
    def path(self) -> str:
        return f"/{self.published:%Y/%m}/{re.sub('[^a-z0-9]+', '-', self.title.lower())}-{1000 + self.number}"

    @property
    def author(self) -> str:
        return f"{self.themes[0].section} Desk"

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted(theme.label for theme in self.themes))

    @property
    def page_count(self) -> int:
        return self.content[-1].page


_MATERIAL = tomllib.loads((files("themecrawl.demo") / "material.toml").read_text(encoding="utf-8"))
THEMES = {theme["name"]: SiteTheme(**theme) for theme in _MATERIAL["themes"]}


@cache
def stories() -> tuple[Story, ...]:
    """Every story on the site, the oldest first."""
    composed: dict[str, Story] = {}
    chance = Random(0)
    while len(composed) < STORY_COUNT:
        story = _Writer(chance).story(len(composed))
        composed.setdefault(story.title, story)
    return tuple(composed.values())


class _Writer:
    """Writes one story, about one pair of towns."""

    def __init__(self, chance: Random) -> None:
        self.chance = chance
        place, other = chance.sample(_MATERIAL["places"], 2)
        self.facts = {"place": place, "other": other, "few": chance.randint(3, 14), "many": chance.randint(8, 60) * 10}

    def story(self, number: int) -> Story:
        main = self.chance.choice([*THEMES.values()])
        neighbour = THEMES[self.chance.choice(main.neighbours)]
        is_long = number % 8 == 3
        # As with real editors, how much is said of a second theme only makes it likelier that the story is filed there.
        mentions = self.chance.choice((0, 0, 0, 0, 1, 2, 3, 4, 5))
        is_filed_twice = mentions + self.chance.uniform(-1, 1) > 1.7
        title, summary = (self._filled(text, self.facts) for text in self.chance.choice(main.events))
        sentences = [
            *self.chance.sample(main.details, 10 if is_long else 6),
            *self.chance.sample(neighbour.details, mentions),
            *self.chance.sample(_MATERIAL["asides"], 12 if is_long else 6),
        ]
        return Story(
            number,
            title,
            summary,
            _FIRST_MORNING + timedelta(days=number * 4 // 5, hours=number % 5 * 2, minutes=self.chance.randrange(60)),
            (main, neighbour) if is_filed_twice else (main,),
            self._content(sentences, main, pages=2 + number % 16 // 8 if is_long else 1),
        )

    def _content(self, sentences: list[str], theme: SiteTheme, pages: int) -> tuple[Paragraph, ...]:
        rest = self.chance.sample(sentences[1:], len(sentences) - 1)
        written = [self._sentence(sentence) for sentence in (sentences[0], *rest)]
        blocks = [(" ".join(written[start : start + 3]), Kind.PARAGRAPH) for start in range(0, len(written), 3)]
        blocks.insert(-2, (self._sentence(self.chance.choice(theme.quotes)), Kind.QUOTE))
        content = [Paragraph(text, kind, 1 + n * pages // len(blocks)) for n, (text, kind) in enumerate(blocks)]
        heading = self._sentence(self.chance.choice(_MATERIAL["headings"]))
        content.insert(-2, Paragraph(heading, Kind.HEADING, content[-2].page))
        return tuple(content)

    def _sentence(self, text: str) -> str:
        return self._filled(
            text, self.facts | {"few": self.chance.randint(3, 14), "many": self.chance.randint(8, 60) * 10}
        )

    def _filled(self, text: str, facts: dict[str, object]) -> str:
        return Template(_CHOICE.sub(lambda choice: self.chance.choice(choice[1].split("|")), text)).substitute(
            facts,
            day=self.chance.choice(("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")),
            month=self.chance.choice(("March", "April", "June", "September", "October", "November")),
            money=f"{self.chance.randint(4, 90) * 10_000:,} crowns",
        )
