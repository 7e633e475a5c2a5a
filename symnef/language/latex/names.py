"""The names of variables, with their subscripts."""

from dataclasses import replace

from symnef.language.latex.pieces import Piece, filled
from symnef.language.latex.rows import Row
from symnef.language.latex.symbols import Token
from symnef.language.spelling import as_typed, spelled

# Letters that stand for a function when they have an index, with what they may be.
_SEQUENCES = {
    "H": r"\operatorname{harmonic}(n), or H_n(x) for Hermite's polynomial",
    "B": r"\operatorname{bernoulli}(n) or \operatorname{bell}(n)",
    "E": r"\operatorname{euler}(n), or \mathbb{E}_x[...] for an expectation",
    "F": r"\operatorname{fibonacci}(n), or define F",
    "a": "a_k(v_2) for the family's, or a formula in the index",
    "p": "p_k(y) for the family's, or a formula in the index",
}


def variable(row: Row) -> Piece:
    """The name that comes next, as after the d of a differential."""
    if not row.peek().is_variable:
        raise row.error("expected the name of a variable here")
    token = row.next()
    below = row.argument() if row.take("_") else None
    if is_deviation(row, token, below):
        raise row.error(r"the Gaussian's parameter is \mathrm{sigma2}; write that", token.at)
    return named(row, token, below)


def is_deviation(row: Row, token: Token, below: Row | None) -> bool:
    """Whether it is the sigma whose square is the parameter sigma2."""
    declared = row.scope.known.declared
    return token.text == "sigma" and not below and "sigma2" in declared and "sigma" not in declared


def full_name(row: Row, token: Token, below: Row | None) -> str | None:
    """The name with its subscript, if that is a label and no index."""
    if below is None:
        return token.text
    label = "".join(below.texts)
    name, kinds = spelled(f"{token.text}_{label}"), [x.kind for x in below.tokens]
    known = (*row.scope.known.declared, *row.scope.known.own)
    if label.isdigit() and name not in known and token.text + label in known:
        return token.text + label
    return name if label.isdigit() or kinds == ["name"] or name in known else None


def named(row: Row, token: Token, below: Row | None) -> Piece:
    """A variable."""
    scope, name = row.scope, full_name(row, token, below)
    if name is None:
        advice = _SEQUENCES.get(
            token.text, r"a formula or a definition for a sequence, or x_{\mathrm{a}} for one name"
        )
        message = f"{as_typed(token.text)} with this subscript has two readings; write {advice}"
        raise row.error(message, token.at)
    if name not in scope.known.declared:
        if token.text.endswith(("_hat", "_tilde")):
            message = r"an accent is read only in \hat p_k(y), \hat\tau_k(y) and \hat a_k"
            raise row.error(message, token.at)
        if name == "d" and scope.has_integral and not row.is_italic(token.at):
            message = r"d may be a variable or a differential here; write \mathit{d} for a variable"
            raise row.error(message, token.at)
    if scope.observation != "y" and name in ("y", scope.observation):
        if name == "y":
            raise row.error("y is the observation's name; rename this variable", token.at)
        name = "y"
    return replace(filled(as_typed(name), token.at), names=frozenset([as_typed(name)]))
