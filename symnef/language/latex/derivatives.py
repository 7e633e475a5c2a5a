"""Derivatives: in Leibniz's notation, with a subscript, and with primes."""

from collections.abc import Callable
from dataclasses import replace

from symnef.language.latex import reach
from symnef.language.latex.names import variable
from symnef.language.latex.pieces import Level, Piece, called, filled
from symnef.language.latex.rows import Row

DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")

_STEP = "step"


def is_leibniz(top: Row, bottom: Row) -> bool:
    is_named = bottom.peek(1).is_variable
    return top.peek().text in DIFFERENTIALS and bottom.peek().text in DIFFERENTIALS and is_named


def leibniz(row: Row, top: Row, bottom: Row, at: int) -> Piece | None:
    """The derivative that a fraction is, if any. Its operand is on top, or follows in `row`."""
    if not is_leibniz(top, bottom):
        return None
    top.next()
    order = top.argument().whole().text if top.take("^") else "1"
    steps: list[tuple[Piece, Piece | None]] = []
    while bottom.take(*DIFFERENTIALS):
        name = variable(bottom)
        steps.append((name, bottom.argument().whole() if bottom.take("^") else None))
    bottom.finish()
    orders = [times.text if times else "1" for _, times in steps]
    total = str(sum(map(int, orders))) if all(map(str.isdigit, orders)) else " + ".join(orders)
    if order != total:
        raise row.error(f"the order is {order} above the line, and {total} below it", at)
    if top.is_over:
        body = reach.operand(row, steps[-1][0].text)
    else:
        with reach.under(row, steps[-1][0].text):
            body = top.whole()
        if row.bracket() and not row.peek().is_spaced:
            raise row.error(r"this bracket may be a factor or a point; write \cdot for a factor")
    for name, times in reversed(steps):
        body = _derivative(row, body, name, times, at)
    return body


def subscripted(row: Row) -> Piece:
    r"""\partial_y^k and what follows."""
    at = row.next().at
    below, above, primes = row.scripts()
    if not below or primes:
        raise row.error(r"write a derivative as \partial_x or \frac{\partial}{\partial x}", at)
    name = variable(below)
    below.finish()
    times = above and above.whole()
    return _derivative(row, reach.operand(row, name.text), name, times, at)


def _derivative(row: Row, body: Piece, name: Piece, times: Piece | None, at: int) -> Piece:
    if body.names and not reach.depends(body, name.text):
        raise row.error(
            f"{body.text} may be a constant or a function of {name.text}; write out its formula", at
        )
    found = called("diff", at, body, name, *([times] if times else []))
    return replace(found, derivative=(body, name, times or filled("1", at)))


def at_point(call: Callable[[Piece], Piece], point: Piece, times: Piece, is_alone: bool) -> Piece:
    """A derivative of a function, at a point that `is_alone` if nothing else there has its name."""
    at = point.at
    if point.is_name and is_alone:
        return called("diff", at, call(point), point, *([] if times.text == "1" else [times]))
    moved = filled(_STEP if point.text == "0" else f"#1 + {_STEP}", at, point, level=Level.SUM)
    found = called("coeff", at, call(moved), filled(_STEP, at), times)
    return found if times.text == "1" else filled("(#1!*#2)", at, times.tight(), found)
