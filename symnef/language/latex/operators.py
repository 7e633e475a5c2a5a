"""Sums, products, integrals, coefficients and expectations."""

from collections.abc import Callable, Sequence

from symnef.language.latex import reach
from symnef.language.latex.derivatives import is_leibniz
from symnef.language.latex.names import variable
from symnef.language.latex.pieces import Level, Piece, called, filled
from symnef.language.latex.rows import Row
from symnef.language.latex.symbols import Token

_RANGES = r"write the range as _{j=0}^{n}, _{0 \le j \le n} or _{j \ge 0}"
_MEANS = {r"\mathbb{E}": "E", "E": "E", "Var": "Var", "var": "Var", r"\mathbb{V}": "Var"}


def _ranged(row: Row) -> Piece:
    command = row.next()
    names, low, high = _range(row, command.at)
    indices = [name.text for name in names]
    with reach.under(row, *indices):
        factors = row.factors()
    if command.text == r"\prod":
        for factor in factors[1:]:
            is_last = factor is factors[-1] or factor.first.text in (r"\prod", r"\sum")
            if is_last and factor.piece.names.isdisjoint(indices):
                raise reach.doubt(row, factor)
    row.summed.update(indices)
    found = row.product(factors)
    for name in reversed(names):
        found = called(command.text[1:], command.at, found, name, low, high)
        found = found.binding(name.text, low, high)
    return found


def _range(row: Row, at: int) -> tuple[list[Piece], Piece, Piece]:
    below, above, primes = row.scripts()
    if not below or primes:
        raise row.error(_RANGES, at)
    signs = [text for text in below.texts if text in ("=", "<", "<=", ">", ">=")]
    parts = below.split(*signs)
    if (signs == ["="] and above) or signs in ([">="], [">"]):
        names, low = parts[0].listed(), _moved(parts[1].whole(), "+", signs == [">"])
        high = above.whole() if above else filled("oo", at)
    elif len(signs) == 2 and {*signs} <= {"<", "<="} and not above:
        low, names = _moved(parts[0].whole(), "+", signs[0] == "<"), parts[1].listed()
        high = _moved(parts[2].whole(), "-", signs[1] == "<")
    else:
        raise row.error(_RANGES, at)
    indices = {name.text for name in names if name.is_name}
    is_tied = len(names) > 1 and indices & (low.names | high.names)
    if len(indices) < len(names) or is_tied:
        raise row.error(_RANGES, names[0].at)
    return names, low, high


def _moved(bound: Piece, sign: str, is_strict: bool) -> Piece:
    if not is_strict or bound.text == "oo":
        return bound
    if bound.text.isdigit() and len(bound.text) < 10:
        return filled(str(int(bound.text) + (1 if sign == "+" else -1)), bound.at)
    return filled(f"#1 {sign} 1", bound.at, bound, level=Level.SUM)


def _integral(row: Row) -> Piece:
    at = row.next().at
    below, above, primes = row.scripts()
    if below and below.texts == [r"\mathbb{R}"] and not above:
        low, high = filled("-oo", at), filled("oo", at)
    elif below and above and not primes:
        low, high = below.whole(), above.whole()
    else:
        raise row.error(r"an integral needs both of its bounds, as in \int_0^1", at)
    found = _differential(row)
    if found is None:
        raise row.error(r"this integral has no differential; end it with \,dx", at)
    name, end = found
    with reach.under(row, name.text):
        if end is None:
            body = row.product(row.factors())
        else:
            body, row.place = row.over(row.tokens[row.place : end], name.at).whole(), end
    return called("integrate", at, body, name, low, high).binding(name.text, low, high)


def _is_d(row: Row, token: Token) -> bool:
    return token.text in ("d", r"\mathrm{d}") and not row.is_italic(token.at)


def _differential(row: Row) -> tuple[Piece, int | None] | None:
    """Take the dx out of the row. The integrand ends there, unless it is first or in a fraction."""
    inner = 0
    for place in range(row.place, len(row.tokens)):
        token = row.tokens[place]
        inner += token.text == r"\int"
        is_top = token.text == "{" and row.tokens[place - 1].text == r"\frac"
        if is_top:
            top, rest = row.inside(token), row.over(row.tokens[place + 1 :])
            starts = [n for n, x in enumerate(token.inside) if _is_d(row, x)]
            if not starts or is_leibniz(top, rest.argument()):
                continue
            tokens, start = top.tokens, starts[0]
        elif _is_d(row, token) and row.tokens[place - 1].text not in (r"\frac", "^", "_"):
            tokens, start = row.tokens, place
        else:
            continue
        if (inner := inner - 1) >= 0:
            continue
        rest = row.over(tokens[start + 1 :], token.at)
        name = variable(rest)
        if rest.bracket() and not rest.peek().is_spaced and (is_top or place > row.place):
            raise rest.error("only dx is read as a differential, and no measure")
        del tokens[start : start + 1 + rest.place]
        one = Token("1", token.at, "digit")
        if is_top:
            row.tokens[place] = token._replace(inside=tuple(tokens) or (one,))
        elif place == row.place and not row.has_factor():
            row.tokens.insert(place, one)
        return name, None if is_top or place == row.place else place
    return None


def coefficient(row: Row) -> Piece | None:
    """[t^k] or [t^k x^l], and what follows."""
    group = row.peek()
    if group.text != "[" or not _is_monomial(group.inside):
        return None
    row.next()
    if not row.has_factor() or row.peek().text in ("^", "_", "!"):
        row.place -= 1
        return None
    inner, powers = row.inside(group), list[tuple[Piece, Piece]]()
    while not inner.is_over:
        name = variable(inner)
        powers.append((name, inner.argument().whole() if inner.take("^") else filled("1", name.at)))
    body = reach.operand(row, powers[0][0].text)
    for name, power in reversed(powers):
        if body.names and not reach.depends(body, name.text):
            message = (
                f"this may be a factor or a coefficient, but {name.text} is not in what follows"
            )
            raise row.error(f"{message}; write (...) for a factor", group.at)
        body = called("coeff", group.at, body, name, power).binding(name.text, power)
    return body


def _is_monomial(tokens: Sequence[Token]) -> bool:
    scripts = {n + step for n, x in enumerate(tokens) if x.text in "^_" for step in (0, 1)}
    bases = [x for n, x in enumerate(tokens) if n not in scripts]
    has_powers = len(bases) == 1 or len(bases) == sum(x.text == "^" for x in tokens)
    return bool(bases) and has_powers and all(x.kind == "letter" and x.text != "e" for x in bases)


def is_expectation(row: Row) -> bool:
    token = row.peek()
    if token.text == "E":
        return row.peek(3 if row.peek(1).text == "_" else 1).text == "["
    return token.text in _MEANS


def expectation(row: Row) -> Piece:
    """E or Var, with its law and its operand."""
    command, scope = row.next(), row.scope
    below, above, primes = row.scripts()
    if above or primes or scope.observation != "y":
        raise row.error(r"write an expectation as \mathbb{E}[...], over y", command.at)
    name, mean = _law(below) if below else ("y", [])
    function, scope.observation = _MEANS[command.text], name
    bracket = row.bracket("[", r"\{", "(")
    if bracket and (bracket.text != "(" or function == "Var" or bracket is not row.peek()):
        row.next()
        with reach.under(row, "y"):
            arguments = row.inside(bracket).listed()
    else:
        if bracket and row.peek(1).text == "^":
            raise row.error(
                r"this has two readings; write \mathbb{E}[(...)^2] or (\mathbb{E}[...])^2"
            )
        arguments = [reach.operand(row, "y")]
    scope.observation = "y"
    found = called(function, command.at, *arguments, *mean).binding("y", *arguments[1:], *mean)
    return reach.hiding(found)


def _law(row: Row) -> tuple[str, list[Piece]]:
    r"""The observation and the mean, from x or from y \sim \rho_x."""
    name, is_mean, at = "y", False, row.peek().at
    if row.texts == ["y"]:
        return name, []
    if r"\sim" in row.texts:
        name = variable(row).text
        law = row.next() if row.take(r"\sim") else row.peek()
        if law.text not in ("rho", "rho_tilde") or not row.take("_"):
            raise row.error(r"write the law as y \sim \rho_x, where x is its mean", law.at)
        is_mean, outer, row = law.text == "rho_tilde", row, row.argument()
        outer.finish()
    mean = row.whole()
    is_natural = mean.text == "0" and row.tokens[0].at > at
    if not is_mean and (is_natural or {"theta", "eta"} & mean.names):
        raise row.error(
            rf"{mean.text} may be the mean or the natural parameter; for the mean, write "
            r"\mathbb{E}_{y \sim \tilde\rho_x}",
            mean.at,
        )
    return name, [mean]


COMMANDS: dict[str, Callable[[Row], Piece]] = {
    r"\sum": _ranged,
    r"\prod": _ranged,
    r"\int": _integral,
}
