"""How wide a piece of LaTeX comes out."""

import re
from functools import lru_cache

from symnef.render.latex_text import greek

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[0-9]+|\S")
_INVISIBLE = re.compile(
    r"\\(allowbreak|displaystyle|ensuremath|left|right|Big[lr]|math\w+|text(su\w+)?|operatorname"
    r"|(wide)?hat|nobreak|\*)"
)
_EMS = {
    **dict.fromkeys("+-", 1.23),
    **dict.fromkeys("=<>", 1.34),
    **dict.fromkeys("()[],.;:|!'", 0.45),
    **dict.fromkeys("mwMW", 1.0),
    **dict.fromkeys([r"\{", r"\}", "\\ ", r"\,"], 0.5),
    r"\infty": 1.0,
    r"\ell": 0.45,
    r"\qquad": 2.0,
    r"\cdot": 0.75,
    r"\frac": 0.25,
}
_BREAKS = {*"+-=<>", r"\le", r"\ge", r"\ne", r"\cdot", r"\times", r"\allowbreak", r"\*"}
# What is narrower in text than in a formula.
_TEXT_EMS = {**dict.fromkeys("fijl-", 0.35), **dict.fromkeys("cerstz", 0.47)}


@lru_cache(4096)
def width(latex: str, is_text: bool = False) -> float:
    r"""A generous estimate, in ems, of the width of a formula on one line.

    With `is_text` it is text, whose formulas are between dollar signs.

    >>> width("1234"), width(r"\frac{1234}{5}")
    (2.0, 2.25)
    """
    if latex.isdigit():
        return _ems(latex)
    # For each open group: the width so far, the scale, and the numerator's width in a denominator.
    groups: list[list[float]] = [[0.0, 1.0, 0.0]]
    scale, numerator, last, fractions = 1.0, 0.0, "", []
    for token in _TOKEN.findall(latex):
        if token == "{":
            if last in (r"\frac", r"\binom"):
                fractions.append(len(groups))
            groups.append([0.0, scale, numerator])
            scale, numerator = 1.0, 0.0
        elif token == "}" and len(groups) > 1:
            inner, shrink, above = groups.pop()
            if fractions and fractions[-1] == len(groups):
                fractions.pop()
                numerator = inner
            else:
                groups[-1][0] += max(inner, above) * shrink
        elif token in "^_":
            scale = 0.85
        elif token == "$":
            is_text = not is_text
        elif not _INVISIBLE.fullmatch(token):
            groups[-1][0] += (is_text and _TEXT_EMS.get(token)) or _ems(token)
            scale = 1.0
        last = token
    return groups[0][0]


def widest_run(latex: str) -> float:
    r"""The width of the widest part of a formula that TeX cannot break.

    >>> widest_run(r"12 = 123^{1 + 1}") == width("123^{1 + 1}")
    True
    """
    runs, start, depth = [], 0, 0
    for found in _TOKEN.finditer(latex):
        token = found[0]
        depth += (token in ("{", r"\left")) - (token in ("}", r"\right"))
        if not depth and token in _BREAKS:
            runs.append(latex[start : found.end()])
            start = found.end()
    return max(map(width, [*runs, latex[start:]]))


def _ems(token: str) -> float:
    if token.isdigit():
        return len(token) / 2
    if token in _EMS:
        return _EMS[token]
    if len(token) == 1:
        return 0.85 if token.isupper() else 0.58
    return 0.7 if greek(token[1:]) else 1.6
