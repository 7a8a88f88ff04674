"""How a release is to be cited."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_LATEX = {
    "\\": r"\textbackslash{}",
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    **{mark: f"\\{mark}" for mark in "&%$#_"},
}


@dataclass(frozen=True, slots=True)
class Citation:
    """What the person who makes a release says about it. Nothing that is left out is made up."""

    title: str = ""
    """By default the folder's name."""
    authors: Sequence[str] = ()
    version: str = "1.0.0"
    license: str = ""
    """Of the labels and the selection, as an SPDX identifier such as "CC-BY-4.0". It gives no right to the texts."""
    url: str = ""
    """Where it is published."""

    def __post_init__(self) -> None:
        authors = [self.authors] if isinstance(self.authors, str) else self.authors
        object.__setattr__(self, "authors", tuple(filter(str.strip, authors)))

    def bibtex(self, year: int) -> str:
        fields = {
            "title": f"{{{_latex(self.title)}}}",
            "author": " and ".join(map(_author, self.authors)),
            "year": str(year),
            "version": _latex(self.version),
            "url": re.sub(r"[\s{}\\`]", "", self.url),
            "note": "Dataset made with themecrawl",
        }
        key = re.sub(r"[^a-z0-9]+", "-", f"{self.title} {year}".lower()).strip("-")
        lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
        return "\n".join([f"@misc{{{key},", *lines, "}"])


def _author(name: str) -> str:
    """BibTeX would take "Science and Media Lab" for two people."""
    return f"{{{_latex(name)}}}" if " and " in name.lower() else _latex(name)


def _latex(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))
