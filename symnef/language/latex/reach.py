"""How far an operator without brackets reaches: to the end of its product, unless in doubt."""

from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import replace

from symnef.language.latex.pieces import Piece
from symnef.language.latex.rows import Factor, Row
from symnef.language.spelling import stem
from symnef.runtime.errors import SymnefError

_OPERATORS = ("diff(", "coeff(", "E[", "Var[")
_HIDDEN = "..."
_ARGUMENTS = (*"stuwxyz", "theta", "eta")


@contextmanager
def under(row: Row, *names: str) -> Generator[None]:
    """While the operand of an operator in these variables is read."""
    row.scope.bound += names
    yield
    del row.scope.bound[-len(names) :]


def hiding(piece: Piece) -> Piece:
    """A call that may vary with names that it does not show: the family's, or a definition's."""
    return replace(piece, names=piece.names | {_HIDDEN})


def hides(piece: Piece) -> bool:
    """Whether it has such a call."""
    return _HIDDEN in piece.names


def may_be_hidden(name: str) -> bool:
    """Whether it may be a parameter, on which the family's functions depend without showing it."""
    return stem(name) not in _ARGUMENTS


def depends(piece: Piece, name: str) -> bool:
    """Whether it may vary with the name."""
    return name in piece.names or hides(piece)


def operand(row: Row, name: str) -> Piece:
    """What a derivative, a coefficient or an expectation in this variable is taken of."""
    with under(row, name):
        factors = row.factors()
    may_end = factors[0].is_bracket
    for later in factors[1:]:
        may_end |= later.sign == "*" or later.piece.text.startswith(_OPERATORS)
        if may_end and depends(later.piece, name):
            raise doubt(row, later)
    return row.product(factors)


def doubt(row: Row, factor: Factor) -> SymnefError:
    return row.error(
        f"this has two readings: {factor.piece.text} may be under the operator before it, or "
        "not; put all that is under it in one bracket, and other factors in front",
        factor.first.at,
    )
