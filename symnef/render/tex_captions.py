"""A caption that the user wrote in LaTeX."""

import re
from collections.abc import Iterator

from symnef.runtime.errors import SymnefError

_TOKEN = re.compile(r"(?s)\\.|.")
_CLOSERS = {"{": "}", "$": "$", r"\(": r"\)"}
_FORMULA = re.compile(r"\$((?:\\.|[^\\$])+)\$|\\\((.+?)\\\)|((?:\\[^(]|[^\\$])+)")
_IN_TEXT = {"~": " ", "\\ ": " ", r"\,": " ", **{f"\\{c}": c for c in "#$%&_{}"}}


def require_whole(caption: str) -> None:
    """Refuse a caption that would swallow what follows it in the document."""
    waiting: list[str] = []
    for token in _TOKEN.findall(caption):
        if waiting and token == _CLOSERS[waiting[-1]]:
            waiting.pop()
        elif token in _CLOSERS:
            waiting.append(token)
        elif token in ("%", "#"):
            raise SymnefError(f"--caption-tex has a bare {token}; write \\{token}")
        elif token in ("}", r"\)", "\\"):
            unmatched = f"{waiting[-1]} that is not closed" if waiting else f"stray {token}"
            raise SymnefError(f"--caption-tex has a {unmatched}")
    if waiting:
        raise SymnefError(f"--caption-tex has a {waiting[-1]} that is not closed")


def runs(caption: str) -> Iterator[tuple[bool, str]]:
    r"""Whether each run of the caption is a formula, and its LaTeX or its text.

    >>> list(runs(r"5\% of~$\mu$"))
    [(False, '5% of '), (True, '\\mu')]
    """
    for dollars, brackets, text in _FORMULA.findall(caption):
        words = _TOKEN.sub(lambda token: _IN_TEXT.get(token[0], token[0]), text)
        yield not text, dollars or brackets or words
