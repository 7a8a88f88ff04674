"""The folders where browsers and services put what nobody has filed."""

from themecrawl.ingest.labels import fold, split_label

_ANYWHERE = """
other bookmarks, other favorites, other favourites, unsorted bookmarks, unfiled bookmarks, mobile bookmarks,
mobile favorites, mobile favourites, bookmarks bar, bookmarks toolbar, bookmarks menu, favorites bar, favourites bar,
weitere lesezeichen, andere lesezeichen, unsortierte lesezeichen, mobile lesezeichen, weitere favoriten,
lesezeichenleiste, lesezeichen-symbolleiste, lesezeichen-menü, lesezeichenmenü, favoritenleiste,
autres favoris, autres marque-pages, marque-pages non classés, favoris sur mobile, barre de favoris, barre personnelle,
barre des favoris, menu des marque-pages, menu signets, otros marcadores, otros favoritos, barra de marcadores,
barra de favoritos, menú de marcadores, outros favoritos, outros marcadores, altri preferiti, altri segnalibri,
barra dei preferiti, barra dei segnalibri, andere bladwijzers, andere bookmarks, bladwijzerbalk, inne zakładki,
pozostałe zakładki, pasek zakładek, другие закладки, панель закладок, меню закладок, その他のブックマーク,
他のブックマーク, ブックマーク バー, 기타 북마크, 북마크바, 其他书签, 书签栏, 书签工具栏, 其他書籤, 書籤列,
其他收藏夹, 收藏夹栏
"""
_AT_THE_TOP = "unsorted, unfiled, unread, inbox, favorites, favourites, reading list, imported, bookmarks"
"""Further down, these names are somebody's own choice."""

_NAMES = frozenset(map(fold, _ANYWHERE.split(",")))
_TOP_NAMES = frozenset(map(fold, _AT_THE_TOP.split(",")))


def is_catch_all(label: str) -> bool:
    """Judges by name. The folders inside a catch-all are none."""
    *above, name = split_label(label) or (label,)
    return fold(name) in _NAMES or (not above and fold(name) in _TOP_NAMES)
