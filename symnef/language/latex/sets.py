"""Sets of numbers, as the conditions that a member #1 meets."""

from itertools import pairwise

from symnef.language.latex.pieces import Piece
from symnef.language.latex.rows import Row
from symnef.language.latex.symbols import DOTS, GAPS

_SETS = {r"\mathbb{Z}": ["#1 integer"], r"\mathbb{R}": ["#1 real"], r"\mathbb{N}": ["#1 integer"]}

_Templates = list[tuple[str, *tuple[Piece, ...]]]


def enumeration(row: Row, first: Piece) -> _Templates:
    """0, 1, 2, ... or 1, ..., n, after its first member."""
    members = [first]
    while row.take(",") and row.peek().text != DOTS:
        members.append(row.expression())
    texts = [x.text for x in members]
    are_numbers = all(x.lstrip("-").isdigit() and len(x) < 10 for x in texts)
    if not (
        row.take(DOTS) and are_numbers and all(int(b) == int(a) + 1 for a, b in pairwise(texts))
    ):
        raise row.error(r"only whole numbers in a row are read, as in 0, 1, \dots, n", first.at)
    if row.peek().text == "," and row.peek(1).text not in (*GAPS, ""):
        row.next()
    found: _Templates = [("#1 integer",), ("#1 >= #2", first)]
    return [*found, ("#1 <= #2", row.expression())] if row.has_factor() else found


def membership(row: Row) -> _Templates:
    r"""The set after \in."""
    token = row.next()
    if token.text in ("(", "[") and len(ends := row.over(token.inside).split(",")) == 2:
        low, high = (end.whole() for end in ends)
        bounds: _Templates = [
            (f"#1 {'>' if token.text == '(' else '>='} #2", low),
            (f"#1 {'<' if token.closes == ')' else '<='} #2", high),
        ]
        kept = [
            x for x, end in zip(bounds, (low, high), strict=True) if end.text.strip("-") != "oo"
        ]
        return kept or [("#1 real",)]
    if token.text == r"\{":
        inner = row.inside(token)
        found = enumeration(inner, inner.expression())
        inner.finish()
        return found
    if token.text not in _SETS:
        raise row.error(
            r"a set is \mathbb{Z}, \mathbb{R}, an interval or \{0, \dots, n\}", token.at
        )
    below, above, _ = row.scripts()
    found: _Templates = [(text,) for text in _SETS[token.text]]
    script, is_natural = below or above, token.text == r"\mathbb{N}"
    if script is None and not is_natural:
        return found
    if script and not (below and above):
        if sign := script.take(">=", ">", "<=", "<"):
            return [*found, (f"#1 {sign.text} #2", script.whole())]
        if token.text == r"\mathbb{R}" and below and script.texts in (["+"], ["+", "+"]):
            return [*found, ("#1 >= 0" if script.texts == ["+"] else "#1 > 0",)]
        if is_natural and script.texts in (["0"], ["+"], ["*"]):
            return [*found, (f"#1 >= {int(script.texts != ['0'])}",)]
    raise row.error(
        r"this set has two readings, with 0 and without; write \mathbb{Z}_{\ge 0}, "
        r"\mathbb{Z}_{\ge 1} or \mathbb{R}_{>0}",
        token.at,
    )
