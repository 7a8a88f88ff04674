"""A made-up person's bookmarks."""

import random
from datetime import UTC, datetime, timedelta

from themecrawl.classify import Post

START = datetime(2025, 1, 1, tzinfo=UTC)
SUBJECTS = {
    "Food > Bread": ("Baking", "sourdough rye loaf crust starter flour knead oven"),
    "Food > Soup": ("slow-food", "broth lentil simmer ladle stock chowder leek noodle"),
    "Code > Python": ("Python", "asyncio pandas decorator typing pytest django wheel generator"),
    "Code > Databases": ("SQL", "postgres index query vacuum replica schema transaction sqlite"),
    "Garden": ("garden-work", "compost tomato seedling prune mulch weeds soil greenhouse"),
}


def history(count, seed=0, tags=False):
    """A post every nine hours. Each title has three words of its subject and one that never comes again."""
    chance, posts = random.Random(seed), []
    for number in range(count):
        folder, (tag, words) = chance.choice(list(SUBJECTS.items()))
        title = " ".join([*chance.sample(words.split(), 3), "".join(chance.choices("bcdfgklmnaeiou", k=7))])
        url, time = f"https://site{chance.randrange(30)}.example/{seed}/{number}", START + timedelta(hours=9 * number)
        posts.append(Post("me", url, title, "", time, (tag if tags else folder,)))
    return posts


def post(title, *labels, url="https://new.example/", day=900, user="me", **more):
    return Post(user, url, title, time=START + timedelta(days=day), labels=labels, **more)


def labels(suggestions):
    return [suggestion.label for suggestion in suggestions]
