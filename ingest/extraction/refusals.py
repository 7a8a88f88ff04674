"""Why a page is no article. A real article must never be refused, so each reason needs more than one sign."""

import re

from themecrawl.ingest.errors import Refusal
from themecrawl.ingest.extraction.body.listing_model import is_declared_article, looks_like_listing
from themecrawl.ingest.extraction.body.verdict import Verdict
from themecrawl.ingest.extraction.dom import enclosing
from themecrawl.ingest.extraction.metadata.reading import Metadata
from themecrawl.ingest.extraction.page import Page, text_of

_ERROR = re.compile(
    r"(?:(?:http |error |fehler |erreur |oops\W+|sorry\W+)?(?:40[0-5]|410|429|50[0-4])(?: error"
    r"| fehler)?\W*)?(?:(?:oops|sorry|error|fehler|hoppla)\W*)?(?:(?:the |this |that |die |diese )?(?:page|file|article"
    r"|seite|artikel) )?(?:(?:was |is |could |wurde |konnte )?(?:leider )?(?:not (?:be )?found"
    r"|nicht gefunden(?: werden)?)|can(?:no|.)t be found|(?:does not|doesn.t|no longer) exists?|no longer available"
    r"|existiert nicht|nicht (?:mehr )?verfügbar|nothing found|forbidden|access denied|zugriff verweigert|unauthorized"
    r"|bad (?:request|gateway)|gateway time-?out|too many requests|(?:internal )?server error"
    r"|service (?:temporarily )?unavailable|something went wrong|an error (?:has )?occurred|just a moment"
    r"|attention required|are you a (?:robot|human)|verify (?:that )?you are (?:a )?human|wartungsarbeiten"
    r"|(?:down for|under) maintenance|page (?:introuvable|non trouvée)|p[aá]gina (?:no|não) encontrada"
    r"|pagina non trovata|pagina niet gevonden|nie znaleziono strony|страница не найдена|ページが見つかりません"
    r"|页面不存在|)\W*(?:40[34]\W*)?"
)
_TITLE_PARTS = re.compile(r" [-–—|·:] ")
_CONSENT = re.compile(
    r"cookie|tracking|consent|einwillig|zustimm|personali[sz]ed (?:ads|advertising)|personalisierte werbung|mit werbung"
    r"|(?:and|und) (?:our|unsere) \d* ?partner|pur-abo|privacy (?:settings|choices)|datenschutzeinstellungen|traceurs"
)
_EVERYDAY_WORDS = frozenset({"consent", "einwillig", "tracking", "zustimm"})
_FIRST_PERSON = re.compile(
    r"\b(?:we|our|you|your|wir|unsere?n?|ihre?|nous|nos|vous|utilizamos|usamos|utilizziamo|wij)\b"
)
_ACCEPT = re.compile(
    r"accept(?:er|eren)?\b|agree\b|allow all|consent|akzeptier|zustimm|einverstanden|einwillig|aceptar|accett|aceitar"
    r"|akkoord|zgadzam|godkänn"
)
_PASSWORD_TEXT = 400
_ERROR_TEXT = 1200
_WALL_TEXT = 6000


def refusal_of(page: Page, metadata: Metadata, verdict: Verdict) -> Refusal | None:
    """The reason to refuse a page that has some text."""
    size = verdict.outline.size[verdict.chosen].sum()
    # A story about cookies, or one called "404", has a date and says that it is an article.
    is_dated_article = is_declared_article(metadata)
    if not is_dated_article and size < _ERROR_TEXT and _is_error_page(page, metadata):
        return Refusal.ERROR_PAGE
    if size < (_ERROR_TEXT if is_dated_article else _WALL_TEXT) and _is_consent_wall(page, verdict, is_dated_article):
        return Refusal.CONSENT_WALL
    if size < _PASSWORD_TEXT and _asks_for_password(verdict):
        return Refusal.NO_TEXT
    return Refusal.LISTING if looks_like_listing(page, metadata, verdict) else None


def _is_error_page(page: Page, metadata: Metadata) -> bool:
    title = page.dom.select_one("head > title")
    names = [metadata.title, *_TITLE_PARTS.split(title.text if title else "")]
    return any(name[:1].isalnum() and len(name) < 80 and _ERROR.fullmatch(name.strip().lower()) for name in names)


def _asks_for_password(verdict: Verdict) -> bool:
    """Whether the likeliest text is that of a form with a password field, as on a protected post."""
    outline = verdict.outline
    box = outline.layout.boxes[outline.box[verdict.mass.argmax()]]
    form = box if box.tag == "form" else enclosing(box, "form")
    if form is None or form.select_one("h1") is not None:
        return False  # Some frameworks wrap the whole page in one form.
    return form.select_one("input[type=password]") is not None


def _is_consent_wall(page: Page, verdict: Verdict, is_dated_article: bool) -> bool:
    """Whether the page asks for consent and says little else."""
    outline = verdict.outline
    # The model has learnt to pass over such notices, so where it finds nothing better all of the text counts.
    judged = verdict.chosen if verdict.probabilities.max() > 0.6 else (outline.size > 40) & (outline.linked < 0.5)
    texts = [outline.texts[block].lower() for block in judged.nonzero()[0][:100]]
    if verdict.confidence > 0.9 and len(texts) > 4 and not _CONSENT.search(" ".join(texts[:4])):
        return False
    about = [text for text in texts if _CONSENT.search(text)]
    if sum(map(len, about)) <= (0.9 if is_dated_article else 0.4) * sum(map(len, texts)):
        return False
    if sum(bool(_FIRST_PERSON.search(text)) for text in about) < 0.5 * len(about):
        return False
    if not is_dated_article and not _EVERYDAY_WORDS.issuperset(_CONSENT.findall(" ".join(about))):
        return True
    controls = (
        control.attr("value") or text_of(control) for control in page.dom.iter_elements(("button", "input", "a", "h1"))
    )
    return any(len(label) < 50 and _ACCEPT.search(label.lower()) for label in controls)
