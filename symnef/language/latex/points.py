r"""The value at a point, \left. ... \right|_{t=a}, for which the typed language has no name."""

import re
from dataclasses import replace

from symnef.language.latex import reach
from symnef.language.latex.names import variable
from symnef.language.latex.pieces import Piece, called, filled
from symnef.language.latex.rows import Row
from symnef.terms.tree import NORMS

USAGE = r"write a value at a point as \left. ... \right|_{t=0}"

_BINDER = r"\b(sum|prod|integrate|coeff|diff)\("


def evaluated(row: Row) -> Piece:
    """The point is put in for the name. A derivative at 0 is a sum from 0 to 0."""
    group = row.next()
    below, above, primes = row.scripts()
    if not below or above or primes or "=" not in below.texts:
        raise row.error(USAGE, group.at)
    name, at = variable(below), group.at
    if not below.take("="):
        raise below.unexpected()
    point = below.whole()
    with reach.under(row, name.text):
        body = row.over(group.inside).whole()
    times = None
    if body.derivative and body.derivative[1].text == name.text:
        body, _, times = body.derivative
    if _is_entangled(row, body, name.text, point):
        message = f"{point.text} cannot be put in for {name.text} here; write the value out"
        raise row.error(message, name.at)
    if times is None:
        return _put_in(body, name, point.tight()).binding(name.text).tight()
    if point.text != "0":
        body = _put_in(body, name, filled("(#1 + #2)", at, point, name))
    derivative = called("diff", at, body, name, *([times] if times.text != "1" else []))
    return filled("sum(#1, #2, 0, 0)", at, derivative, name).binding(name.text)


def _is_entangled(row: Row, body: Piece, name: str, point: Piece) -> bool:
    """Whether the name is also where the text does not show it, or a name would be captured."""
    words, known = {*re.findall(r"\w+", body.text)}, row.scope.known
    if name in point.names or name not in body.names or not words.isdisjoint(NORMS):
        return True
    if reach.hides(body) and reach.may_be_hidden(name):
        return True
    if any(known.may_use(function, name) for function in words & {*known.own}):
        return True
    if words & {"E", "Var"} and "y" in (name, *point.names):
        return True
    return any(
        re.search(rf"{_BINDER}.*, {re.escape(x)}[,)]", body.text) for x in (name, *point.names)
    )


def _put_in(body: Piece, name: Piece, value: Piece) -> Piece:
    found = filled(re.sub(rf"\b{name.text}\b", "#1", body.text), body.at, value, level=body.level)
    return replace(found, names=body.names | value.names)
