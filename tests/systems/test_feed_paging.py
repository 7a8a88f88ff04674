import pytest

from tests.spiders.newsroom import day_of, path_of, story
from tests.systems.catalogues import listed
from tests.systems.scripted_api import text_of
from themecrawl.spiders.crawl.systems.opening import open_feed
from themecrawl.spiders.download.failures import Failure


def feed(numbers, generator="https://wordpress.org/?v=6", following=None):
    items = "".join(
        f"<item><title>Report number {n}</title><link>{path_of(n)}</link><pubDate>{day_of(n)}</pubDate>"
        f"<description><![CDATA[{text_of(n)}]]></description></item>"
        for n in sorted(numbers, reverse=True)
    )
    link = f'<link rel="next" href="{following}"/>' if following else ""
    return f"<rss><channel><title>Sea</title><generator>{generator}</generator>{link}{items}</channel></rss>"


def publish(site, count):
    """A feed in WordPress's manner, with ten posts a page. The returned list of numbers can be changed."""
    numbers = list(range(count))[::-1]
    site.pages.update({path_of(number): story(number) for number in numbers})
    for page in range(1, -(-count // 10) + 1):
        for path in (f"/feed?paged={page}", f"/feed?paged={page}&page=2") if page > 1 else ("/feed", "/feed?page=2"):
            site.pages[path] = lambda _, page=page: feed(numbers[10 * page - 10 : 10 * page])
    return numbers


def members(site, **scope):
    return listed(f"{site.url}/feed", opener=open_feed, **scope)


def test_a_feed_is_paged_and_gives_its_texts(site):
    publish(site, 45)
    found = members(site)
    assert (len(found.posts), found.catalogue.reached_end) == (45, True)
    assert len(found.made) > 30


def test_paging_stops_before_the_window(site):
    publish(site, 45)
    assert len(members(site, since=day_of(30), take_texts=False).posts) == 15
    assert site.asked("/feed?paged=3") == []


def test_a_post_that_moves_up_after_a_deletion_is_not_missed(site):
    numbers = publish(site, 45)
    third = site.pages["/feed?paged=3"]
    site.pages["/feed?paged=3"] = lambda handler: numbers.remove(44) or third(handler)
    assert len({post.url for post in members(site, take_texts=False).posts}) == 45


@pytest.mark.parametrize("answer", [(404, {}, ""), (403, {}, ""), "<h1>Back soon</h1>", feed(range(15, 25))[:-900]])
def test_a_bad_answer_in_the_middle_is_a_failure_and_no_end(site, answer):
    publish(site, 45)
    site.pages["/feed?paged=3"] = answer
    with pytest.raises(Failure):
        members(site, take_texts=False)


def test_a_feed_that_ignores_the_page_number_is_only_a_window(site):
    site.pages.update(dict.fromkeys(("/feed", "/feed?paged=2"), feed(range(10), generator="")))
    found = members(site, take_texts=False)
    assert (len(found.posts), found.catalogue.reached_end) == (10, False)


def test_another_system_s_feed_is_paged_by_its_links_alone(site):
    site.pages.update({"/feed": feed(range(5, 10), "Blogger", "/older"), "/older": feed(range(5), "Blogger")})
    found = members(site, take_texts=False)
    assert (len(found.posts), found.catalogue.reached_end, site.asked("/feed")) == (10, True, ["/feed"])
