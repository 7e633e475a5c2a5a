"""What is set in two dimensions: fractions, binomials, roots, powers and cases."""

from collections.abc import Callable

from symnef.language.latex import derivatives
from symnef.language.latex.pieces import Level, Piece, called, filled, joined, quotient, raised
from symnef.language.latex.rows import Row
from symnef.language.latex.symbols import BREAK, WIDE

_INFIX = {r"\choose": "binomial", r"\brack": "stirling1", r"\brace": "stirling2"}
_BY_BRACKET = {"(": "binomial", "[": "stirling1", r"\{": "stirling2"}
_GENERAL = {f"\\genfrac{bracket}": name for bracket, name in _BY_BRACKET.items()}
_FACTORIAL_POWERS = {r"\underline": "ff", r"\overline": "rf", r"\bar": "rf"}
_MATRICES = (r"\begin{matrix}", r"\begin{smallmatrix}")


def _fraction(row: Row) -> Piece:
    at = row.next().at
    top, bottom = row.argument(), row.argument()
    return derivatives.leibniz(row, top, bottom, at) or quotient(top.whole(), bottom.whole())


def _binomial(row: Row) -> Piece:
    return called("binomial", row.next().at, row.argument().whole(), row.argument().whole())


def _root(row: Row) -> Piece:
    at = row.next().at
    if row.peek().text != "[":
        return called("sqrt", at, row.argument().whole())
    degree = row.inside(row.next()).whole()
    return raised(row.argument().whole(), quotient(filled("1", at), degree))


def stacked(row: Row, bracket: str) -> Piece | None:
    r"""The whole row, if it is such as a \over b, or n \atop k in a bracket."""
    if len(row.rest) == 1 and row.peek().text == "{" and bracket != "{":
        inner = row.inside(row.peek())
        return stacked(inner, bracket) if r"\atop" in inner.texts else None
    names = _INFIX | ({r"\atop": _BY_BRACKET[bracket]} if bracket in _BY_BRACKET else {})
    marks = [token for token in row.rest if token.text in (r"\over", *names)]
    if not marks:
        return None
    if len(marks) > 1:
        raise row.error(f"a second {marks[1].text} has two readings; add braces", marks[1].at)
    mark = marks[0]
    top, bottom = row.split(mark.text)
    if mark.text in names:
        return called(names[mark.text], mark.at, top.whole(), bottom.whole())
    if derivatives.is_leibniz(top, bottom):
        raise row.error(r"write a derivative with \frac", mark.at)
    return quotient(top.whole(), bottom.whole()).tight(
        Level.PRODUCT if bracket == "{" else Level.ATOM
    )


def power(base: Piece, above: Row) -> Piece:
    """A base with a superscript."""
    first = above.peek()
    if first.text in _FACTORIAL_POWERS:
        above.next()
        count = above.argument().whole()
        above.finish()
        return called(_FACTORIAL_POWERS[first.text], base.at, base, count)
    exponent = above.whole()
    if [x.text for x in above.tokens] == ["("] and base.names - {"e"}:
        raise above.error(
            "a superscript in brackets has several readings: for a power, leave them out; write a "
            r"rising factorial as (x)_k, and a derivative as \frac{d^k}{dx^k}",
            first.at,
        )
    return raised(base, exponent)


def _general_fraction(row: Row) -> Piece:
    command = row.next()
    _rule, _style, top, bottom = (row.argument() for _ in range(4))
    return called(_GENERAL[command.text], command.at, top.whole(), bottom.whole())


def hypergeometric(row: Row) -> Piece | None:
    """{}_2F_1(a, b; c; x), with the parameters in a line or one list above the other."""
    start, at = row.place, row.peek().at
    counts: list[str] = []
    row.place += row.peek().text == "{" and not row.peek().inside
    if row.peek().text == "_" and row.peek(2).text == "F" and row.peek(3).text == "_":
        for _ in range(2):
            row.next()
            counts.append("".join(row.argument().texts))
            row.take("F")
    elif not row.take("F") or "F" in row.scope.known.own:
        row.place = start
        return None
    bracket = row.bracket("(", "[")
    lists = bracket and _parameters(row.inside(bracket), bool(counts))
    if not lists:
        if counts:
            raise row.error("write a hypergeometric series as {}_2F_1(a, b; c; x)", at)
        row.place = start
        return None
    row.next()
    upper, lower = ([] if x.texts in ([], ["-"]) else x.listed() for x in lists[:2])
    if counts and counts != [str(len(upper)), str(len(lower))]:
        raise row.error(f"there are {len(upper)} upper and {len(lower)} lower parameters here", at)
    parts = (filled("[#1]", at, joined(", ", x, at)) for x in (upper, lower))
    return called("hyper", at, *parts, lists[2].whole())


def _parameters(row: Row, may_be_flat: bool) -> list[Row] | None:
    """The upper parameters, the lower ones and the argument."""
    first = row.peek()
    if first.text == "{" and [x.text for x in first.inside[:1]] == [r"\genfrac"]:
        row.tokens[:1] = first.inside
    if row.take(r"\genfrac"):
        lists = [row.argument() for _ in range(6)][4:]
    elif first.text in _MATRICES or r"\atop" in [x.text for x in first.inside]:
        lists = row.inside(row.next()).split(BREAK, r"\atop")
    else:
        lists = row.split(";")
        return lists if may_be_flat and len(lists) == 3 else None
    return [*lists, row] if len(lists) == 2 and row.take(";", "|", r"\mid", ",") else None


def _norm(row: Row) -> Piece:
    at = row.next().at
    above = row.take("L") and row.scripts()[1]
    is_squared = row.take(r"\|") and row.take("^") and row.argument().texts == ["2"]
    if above and is_squared and (sign := above.take("<=", "=")):
        return called("norm" if sign.text == "<=" else "part", at, above.whole())
    raise row.error(r"the only norm that is read is a model's, \|L^{\le D}\|^2", at)


def _cases(row: Row) -> Piece:
    """The value in the row that is being read. The statement takes its conditions."""
    scope, group = row.scope, row.next()
    if scope.cases or scope.bound:
        raise row.error("cases may stand once in a statement, and under no operator", group.at)
    lines = [line.split("&") for line in row.inside(group).split(BREAK) if line.tokens]
    if not lines or any(len(line) != 2 for line in lines):
        raise row.error("each of the cases is a value, then &, then its conditions", group.at)
    scope.cases = [conditions.tokens for _, conditions in lines]
    value = lines[scope.case][0]
    while value.tokens and value.tokens[-1].text in (",", ";", WIDE):
        value.tokens.pop()
    return value.whole()


def _infinity(row: Row) -> Piece:
    return filled("oo", row.next().at)


COMMANDS: dict[str, Callable[[Row], Piece]] = {
    r"\frac": _fraction,
    r"\binom": _binomial,
    r"\sqrt": _root,
    r"\|": _norm,
    r"\begin{cases}": _cases,
    r"\infty": _infinity,
    r"\partial": derivatives.subscripted,
    **dict.fromkeys(_GENERAL, _general_fraction),
}
