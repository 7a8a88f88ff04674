"""nltk's Snowball stemmers, without the rest of nltk.

Importing the package loads its parsers, taggers and corpus readers, and scikit-learn too. That takes over a second in
every process, while the stemmers need a few small modules.
"""

import builtins
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nltk.stem.snowball import SnowballStemmer


def snowball_stemmer(language: str) -> "SnowballStemmer":
    """For a language's English name, in lower case."""
    return _private("nltk.stem.snowball").SnowballStemmer(language)


@cache
def _private(name: str) -> ModuleType:
    """A copy of a module that only we see, or a bare package. Whoever imports nltk gets the whole of it, as usual."""
    spec = find_spec("nltk")
    if not (spec and spec.origin):
        raise ModuleNotFoundError("No module named 'nltk'")
    module, source = ModuleType(name), Path(spec.origin).parents[1] / f"{name.replace('.', '/')}.py"
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    if source.is_file():
        SourceFileLoader(name, str(source)).exec_module(module)
    else:
        vars(module)["__getattr__"] = lambda part: _private(f"{name}.{part}")
    return module


def _import(name: str, *details: Any) -> ModuleType:
    """What an import statement does inside such a copy."""
    return _private(name) if name.partition(".")[0] == "nltk" else __import__(name, *details)
