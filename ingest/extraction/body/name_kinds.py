"""What authors call the boxes of a page, by meaning. One site's rare name thus counts as much as a common one."""

import numpy as np

from themecrawl.ingest.extraction.body.outline import Flags
from themecrawl.ingest.extraction.body.words import Words

KINDS = {
    "comments": "comment kommentar comentario disqus respond reply replies discussion reviews",
    "teasers": "related teaser recommended similar popular trending recent latest more also outbrain taboola yarpp "
    "crp rss feed carousel slider swiper card cards next prev previous verwandte weitere mehr relacionadas excerpt",
    "captions": "caption figcaption credit copyright photo image img picture figure gallery bildunterschrift foto "
    "legend video player media",
    "overlays": "popup popover modal overlay dialog lightbox popmake pum cookie consent gdpr cmplz cmp privacy "
    "offcanvas drawer dropdown tooltip login signin register hidden",
    "appeals": "newsletter subscribe signup promo promotion cta banner advert ad ads sponsor donate donation "
    "support paywall abo offer werbung anzeige affiliate disclaimer disclosure notice form mailchimp",
    "credits": "author autor bio biography byline profile about contact kontakt vcard meta date share sharing "
    "social tags breadcrumb toc rating",
    "frames": "sidebar aside widget footer header menu nav navigation navbar rail secondary bottom colophon",
    "texts": "article entry post story body content text richtext rte prose paragraph wysiwyg bodytext copy "
    "artikel beitrag inhalt cuerpo texto nota",
    "insets": "twitter tweet instagram quote blockquote recipe ingredient instructions step steps rezept zutaten "
    "table list code wprm accordion faq",
}

_NAMES = Words.of([names.encode() for names in KINDS.values()])
_STEMS, _FIRSTS = np.unique(_NAMES.stems, return_index=True)
_KINDS_OF_STEMS = _NAMES.rows[_FIRSTS]


def kinds_of(names: Words) -> Flags:
    """A row for each text, and a column for each kind."""
    places = _STEMS.searchsorted(names.stems)
    known = (_STEMS.take(places, mode="clip") == names.stems).nonzero()[0]
    kinds = np.zeros((len(names.counts), len(KINDS)), bool)
    kinds[names.rows[known], _KINDS_OF_STEMS[places[known]]] = True
    return kinds
