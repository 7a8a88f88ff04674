"""Theme boxes and "read also" lines. They name an article's labels, so rules keep them out, whoever chose the body."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from turbohtml import Element

from themecrawl.ingest.extraction.blocks import HEADINGS, Block, PageLayout, legible
from themecrawl.ingest.extraction.dom import attribute
from themecrawl.ingest.records import Paragraph

# These never begin a sentence of the article's own.
_PHRASES = (
    r"(?:read |find |see |explore )?more (?:on|about|in|from) (?:th(?:is|ese|e same)) (?:topic|subject|story|theme)s?"
    r"|related (?:topics?|tags|stories|articles?|posts?|news|coverage|content|links|reading)|filed (?:under|in)"
    r"|(?:topics?|tags) in this (?:article|story)|in this (?:article|story)(?=:$)|tagged (?:with|as|in)"
    r"|you (?:may|might) also (?:like|be interested in)|(?:mehr|alles|(?:weitere |alle )(?:artikel|beiträge|meldungen"
    r"|nachrichten)) zu(?:m| diesem| den| diesen)? them(?:a|en)|(?:verwandte|ähnliche|weitere) (?:themen|artikel"
    r"|beiträge)|themen in diesem artikel|lesen sie (?:dazu |hier )?auch|auch interessant"
    r"|das könnte (?:sie|dich) (?:auch )?interessieren|(?:en savoir )?plus sur (?:le|ce) (?:sujet|thème)"
    r"|sur le même (?:sujet|thème)|(?:[àa] )?(?:lire|voir) (?:aussi|également)"
    r"|más (?:información )?sobre (?:el|este) tema|(?:temas|noticias) relacionad[oa]s|archivado en"
    r"|(?:te|le) puede interesar|lea también|leggi anche|(?:argomenti|articoli) correlati|leia (?:também|mais)|lees ook"
    r"|meer over dit onderwerp|(?:czytaj|zobacz) (?:też|także|również)|więcej na ten temat|läs (?:också|även|mer)"
    r"|l[æe]s også|lue (?:myös|lisää)|читайте (?:также|також)|(?:ещ[её] |материалы )по теме|baca juga"
    r"|[iİ]lgili (?:haberler|konular)|関連(?:記事|タグ|キーワード)|相[关關](?:阅读|閱讀|新闻|新聞|话题)|관련 ?기사"
    r"|اقرأ أيض\w*"
)
# These are a box's label only before a colon, or on a line of their own.
_WORDS = (
    r"tags?|tagged|topics?|themes|keywords?|categor(?:y|ies)|posted in|related|(?:read|see) (?:more|also|next)"
    r"|also read|more (?:on|about)(?: \w+){0,3}|(?:zum )?them(?:a|en)|themenseiten?|dossiers?|schlag(?:worte?|wörter)"
    r"|stich(?:worte|wörter)|kategorien?|mehr (?:zu|über|dazu)(?: \w+){0,3}|siehe auch|mots[- ]cl[ée]f?s|thèmes?|sujets"
    r"|catégories?|étiquettes|temas?|etiquetas|categor[ií]as?|palabras clave|argomenti|onderwerpen|trefwoorden"
    r"|meer over|tagi|tematy|ämnen|emner|témata|štítky|címkék|etiketler|теги|темы|метки|ετικέτες|タグ|标签|標籤|关键词"
    r"|태그|키워드|الوسوم"
)
_LABEL = re.compile(rf"\W{{0,6}}(?:(?P<phrase>{_PHRASES})(?![a-zäöü])|(?:{_WORDS})(?= ?(?:[:：]|$)))")
_TRAILING_BOX = re.compile(rf"(?<=[.!?”\"。])\s?(?:{_PHRASES}|tags|topics|themen) ?[:：][^.!?]*$", re.IGNORECASE)
_THEME_ADDRESS = re.compile(
    r"[/?&](?:tags?|them(?:a|en|es?)|topics?|temas?|dossiers?|categor(?:y|ie|ia)s?|kategorie|schlagwort|stichwort"
    r"|keywords?"
    r"|sujets?|etiquetas?|argomenti|onderwerp(?:en)?|label|series?|schwerpunkte?|spe[cz]ials?)[/=]",
    re.IGNORECASE,
)
# The words of a sentence such as "This article is part of our dossier on the climate."
_STORY = (
    r"\b(?:this|dieser|diese|cet?|cette|este|esta|questo|dit|deze|denna|denne|ten|эта|этот) "
    r"(?:article|story|report|piece|post|interview|te[kx]st|texte?o?|arti[kc]el|beitrag|bericht|meldung|recherche"
    r"|reportage|enquête|art[ií]culo|noticia|reportaje|artigo|articolo|verhaal|artikkelen|artykuł|статья|материал)\b"
)
_THIS_STORY = re.compile(rf"^\W*{_STORY}")
_BELONGING = (
    r"(?:(?:is|was|forms|ist|es|fait|fa|faz|forma|är|er|maakt) (?:\w+ )?(?:part|teil|partie|parte|onderdeel|deel|del)"
    r"|belongs|gehört|appartient|pertenece|hoort|ingår|należy|входит)\b"
)
_BELONGS = re.compile(
    rf"^\W*(?:{_STORY} {_BELONGING}|(?:part of (?:our|the)|teil (?:unsere[sr]|de[sr])) .*(?:dossier|serie))"
)
_DOSSIER = re.compile(
    r"dossier|dosier|s[eé]rie|schwerpunkt|themenseite|thema|reihe|coverage|topic|e?special|spezial|speciale|rubri[kq]"
    r"|сюжет|спецпроект"
)
_INVITATION = re.compile(
    r"\b(?:our|more|all|follow|read|unsere?[mnrs]?|mehr|alles?|weitere|lesen|notre|tous|plus|retrouvez|nuestr[oa]|más"
    r"|tod[oa]s?|nostr[oa]|tutti|noss[oa]|ons|onze|meer|vår|mer)\b"
)
_NAMED_POINTER = re.compile(r"dossier|series|topic|thema|theme|(?<![a-z])tags?(?![a-z])")
_LONGEST_POINTER = 140
_LONGEST = 400


def theme_boxes(layout: PageLayout, candidates: Iterable[int]) -> set[int]:
    """The blocks that are a box, a box's label or the entries under it, as far as they touch the candidates."""
    wanted = set(candidates)
    found = {number for number in wanted if _points_to_theme(layout, layout.blocks[number])}
    for number in sorted(wanted | {number - 1 for number in wanted if number}):
        text = layout.blocks[number].text
        if _is_labelled(text):
            found.add(number)
            if _is_bare_label(text):
                found.update(_entries(layout, number))
    return found


def without_theme_boxes(paragraphs: Iterable[Paragraph], layout: PageLayout) -> Iterator[Paragraph]:
    """A plugin's paragraphs without the page's boxes, whether a box is one of them or only ends one."""
    blocks, given = layout.blocks, list(paragraphs)
    boxes = theme_boxes(layout, range(len(blocks)))
    texts = {legible(blocks[number].text) for number in boxes}
    # A subheading may well spell the name of a theme.
    texts -= {block.text for n, block in enumerate(blocks) if n not in boxes and _is_subheading(layout, block)}
    for paragraph in given:
        if legible(paragraph.text) not in texts and not _is_labelled(paragraph.text):
            yield without_trailing_box(paragraph)


def without_trailing_box(paragraph: Paragraph) -> Paragraph:
    """Some boxes follow the last sentence after a mere line break."""
    text = paragraph.text
    colon = text.rfind(":", -200)
    box = colon > 0 and _TRAILING_BOX.search(text, max(colon - 50, 0))
    return replace(paragraph, text=text[: box.start()]) if box else paragraph


def _is_labelled(text: str) -> bool:
    is_prose = len(text) > 60 and text[-1] == "." and ":" not in text[:60]
    label = None if is_prose or len(text) > _LONGEST else _label_of(text)
    if label is None:
        return False
    rest = text[label.end() :].lstrip()
    # "Related articles were withdrawn." is a sentence, and so is "Topics: they argued about all of them for hours."
    return not rest.endswith(".") or len(rest) < 30 or (bool(label["phrase"]) and rest.startswith((":", "：")))


def _label_of(text: str) -> re.Match[str] | None:
    """Matching in lower case is several times as fast as ignoring case. Only "İ" would change the text's length."""
    return _LABEL.match(text.replace("İ", "i").lower())


def _is_bare_label(text: str) -> bool:
    label = _label_of(text)
    return label is not None and (len(text) - label.end() < 3 or not re.search("[:：].", text))


def _entries(layout: PageLayout, label: int) -> Iterator[int]:
    """The links, or the bare names, that follow a label."""
    for number in range(label + 1, min(label + 30, len(layout.blocks))):
        block = layout.blocks[number]
        is_name = len(block.text) < 80 and block.text[-1] not in '.!?:"”。' and not _is_subheading(layout, block)
        if not is_name and block.linked < 0.5 * len(block.text):
            return
        yield number


def _is_subheading(layout: PageLayout, block: Block) -> bool:
    return not block.linked and layout.boxes[block.box].tag in HEADINGS


def _points_to_theme(layout: PageLayout, block: Block) -> bool:
    return bool(block.links) and (_lists_links(block) or _names_dossier(layout, block))


def _names_dossier(layout: PageLayout, block: Block) -> bool:
    """Whether it only says that the story belongs to a dossier, and links there. A sentence of the story says more."""
    unlinked = len(block.text) - block.linked
    if unlinked > _LONGEST_POINTER or block.text.startswith(tuple('"“„«')):
        return False
    text = block.text.lower()
    leads_to_theme = any(map(_is_theme_link, block.links))
    if _BELONGS.search(text):
        return True
    if not leads_to_theme:
        return bool(_THIS_STORY.search(text) and _DOSSIER.search(text))
    if _THIS_STORY.search(text) or (_DOSSIER.search(text) and _INVITATION.search(text)):
        return True
    # In any other language, such a line is set apart from the story.
    box = layout.boxes[block.box]
    is_set_apart = block.italic > 0.8 * len(block.text) or _NAMED_POINTER.search(attribute(box, "class")) is not None
    return is_set_apart and len(block.links) == 1


def _is_theme_link(link: Element) -> bool:
    return _THEME_ADDRESS.search(attribute(link, "href")) is not None or "tag" in attribute(link, "rel").split()


def _lists_links(block: Block) -> bool:
    """Whether it is nothing but links to themes, or a few words and a colon before links into the site."""
    unlinked = len(block.text) - block.linked - 3 * len(block.links)
    if unlinked > 40:
        return False
    addresses = [attribute(link, "href") for link in block.links]
    label, colon, _ = block.text.partition(":")
    introduced = bool(colon) and unlinked <= len(label) <= 40
    if all(map(_is_theme_link, block.links)):
        return introduced or unlinked < 5 or not block.text.endswith((".", "!", "?", "。"))
    return introduced and unlinked > 0 and all(href.startswith("/") and not href.startswith("//") for href in addresses)
