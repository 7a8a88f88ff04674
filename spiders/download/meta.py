"""The keys of Request.meta by which the download components tell each other about a request."""

LOCAL = "themecrawl_local"
"""Before the download: the address may be a private one. After it: it was, and so may a redirect be."""

DELAY = "themecrawl_delay"
"""The seconds that must lie between this request and the site's one before."""

RULES_FILE = "themecrawl_rules_file"
"""The request is for robots.txt or tdmrep.json, to which their own rules do not apply."""

RESERVED = "themecrawl_reserved"
"""The site's own files reserve this address against text and data mining."""

ARCHIVED = "themecrawl_archived"
"""When a replayed response was first fetched."""

MEMBER_LIST = "themecrawl_member_list"
"""A replay is to answer with the archived members of the theme at this address, and not with its page."""

PREFETCHED = "themecrawl_prefetched"
"""A `Download` that answers the request, so that the site is not asked."""

WITHOUT_COOKIES = "themecrawl_without_cookies"
"""The user's cookies are not to be added."""

ADDED_COOKIES = "themecrawl_added_cookies"
"""The user's cookies were added, for this address alone."""
