"""A letter with its scripts and its bracket: a variable, or a function in its usual notation."""

import re
from typing import NamedTuple

from symnef.definitions.registry import DEFINITIONS
from symnef.language.latex import constructs, derivatives, reach
from symnef.language.latex.names import full_name, is_deviation, named
from symnef.language.latex.pieces import Piece, called, filled, raised
from symnef.language.latex.rows import Row
from symnef.language.latex.symbols import Token
from symnef.language.spelling import as_typed
from symnef.language.vocabulary import built_in

# By the letter, and how many parameters are above it and in its bracket. The degree is below it.
_CLASSICAL = {
    ("He", 0, 1): "hermite_e",
    ("H", 0, 1): "hermite",
    ("P", 0, 1): "legendre",
    ("P", 2, 1): "jacobi",
    ("P", 1, 2): "meixner_pollaczek",
    ("L", 0, 1): "laguerre",
    ("L", 1, 1): "laguerre",
    ("C", 0, 2): "charlier",
    ("K", 0, 3): "krawtchouk",
    ("M", 0, 3): "meixner",
    ("Q", 0, 4): "hahn",
}
_WITH_DEGREE = ("p", "tau", "p_hat", "tau_hat")
# These have a meaning without a bracket, which may then be a factor. With each, its arguments.
_NUMBERS = {"a": "v v2 m r alpha", "a_hat": "v v2 m r alpha", "kappa": "mu mu_0 x"}
_RENAMED = {"rho": "density", "rho_tilde": "density", "kappa": "cumulant"}
_PLAIN = ("V", "f", "Gamma", "E")
# Two digits under a delta are Kronecker's.
_PAIRS = [f"delta_{a}{b}" for a in range(10) for b in range(10)]
_ACCENT = re.compile(r"\\(?:wide)?hat")
_UNLESS_BARE = ("z", "psi", "rho")


class _Call(NamedTuple):
    """A function, with the arguments before its bracket and after it."""

    name: str
    before: list[Piece]
    inside: list[Piece]
    after: list[Piece]


def letter(row: Row) -> Piece:
    """What starts with a letter or an upright name."""
    token = row.next()
    below, above, primes = row.scripts()
    if token.text == "delta" and below and full_name(row, token, below) in (None, *_PAIRS):
        return _powered(_kronecker(below, token.at), above, primes, row)
    if piece := _classical(row, token, below, above, primes):
        return piece
    if token.text == "f" and above and not below and above.take("<="):
        call, above = _Call("f_truncated", [above.whole()], arguments(row), []), None
    elif token.text == "V" and not below and _is_at_mean(row) and not row.is_italic(token.at):
        call = _Call("V", [], [named(row, token._replace(text="mu"), None)], [])
    else:
        call = _own(row, token, below) or _of_language(row, token, below)
    if call is not None:
        return _applied(row, token, call, above, primes)
    if is_deviation(row, token, below) and not primes:
        return _deviation(row, token, above)
    piece = named(row, token, below)
    _require_no_call(row, token, piece, above is not None)
    return _powered(piece, above, primes, row)


def _is_at_mean(row: Row) -> bool:
    """Whether the V that was just read is V(mu). After a space, a bracket is a factor."""
    bracket = row.bracket()
    is_factor = bracket is row.peek() and row.peek().is_spaced and not _is_lone(row.peek())
    return row.scope.has_short_form and (bracket is None or is_factor)


def arguments(row: Row) -> list[Piece]:
    """Those in the bracket that comes next."""
    if not (bracket := row.bracket("(", "[")):
        raise row.error("expected the function's arguments here, in a bracket")
    row.next()
    return row.inside(bracket).listed()


def _powered(piece: Piece, above: Row | None, primes: int, row: Row) -> Piece:
    if primes:
        message = f"{piece.text}' may be a derivative or another variable; write \\frac{{d}}{{dx}}"
        raise row.error(f"{message} and a formula, or rename it", piece.at)
    return constructs.power(piece, above) if above else piece


def _deviation(row: Row, token: Token, above: Row | None) -> Piece:
    variance = named(row, token._replace(text="sigma2"), None)
    power = "".join(above.texts) if above else ""
    if re.fullmatch("[1-9]?[2468]", power):
        half = str(int(power) // 2)
        return variance if half == "1" else raised(variance, filled(half, token.at))
    return _powered(called("sqrt", token.at, variance), above, 0, row)


def _kronecker(below: Row, at: int) -> Piece:
    parts = below.split(",")
    if len(parts) == 1 and len(below.tokens) == 2:
        parts = [below.over([token]) for token in below.tokens]
    if len(parts) != 2:
        raise below.error(r"write Kronecker's delta with a comma, as in \delta_{k,l+1}", at)
    return called("delta", at, *(part.whole() for part in parts))


def _classical(
    row: Row, token: Token, below: Row | None, above: Row | None, primes: int
) -> Piece | None:
    bracket, known = row.bracket(), row.scope.known
    if not (below and bracket) or {token.text, full_name(row, token, below)} & {*known.own}:
        return None
    upper = above.inside(above.peek()).split(",") if above and above.texts == ["("] else []
    name = _CLASSICAL.get((token.text, len(upper), len(row.inside(bracket).split(",", ";"))))
    if name is None or full_name(row, token, below) in known.declared:
        return None
    if (label := full_name(row, token, below)) in row.scope.bare:
        message = f"{label} is both a variable and a function here; write \\cdot for a product"
        raise row.error(f"{message}, or \\operatorname{{{name}}}", token.at)
    if above and not upper and token.text in ("P", "L"):
        message = "this superscript may be a power or a parameter; write P_n(x)^2 or L_n^{(a)}(x)"
        raise row.error(message, token.at)
    degree, inside = below.whole(), arguments(row)
    if name == "hermite" and degree.names & inside[0].names:
        message = r"this may be Hermite's polynomial, or a harmonic number times a bracket; write "
        raise row.error(message + r"\operatorname{hermite} or \operatorname{harmonic}", token.at)
    parameters = [x.whole() for x in upper] or [filled("0", token.at)] * (name == "laguerre")
    call = _Call(name, [degree, *parameters], inside, [])
    return _applied(row, token, call, None if upper else above, primes)


def _own(row: Row, token: Token, below: Row | None) -> _Call | None:
    own = row.scope.known.own
    if (name := full_name(row, token, below)) and name in own:
        return _Call(name, [], arguments(row), [])
    if token.text not in own or below is None:
        return None
    before = below.listed()
    return _Call(token.text, before, arguments(row) if len(before) < own[token.text] else [], [])


def _of_language(row: Row, token: Token, below: Row | None) -> _Call | None:
    text, bracket, scope = token.text, row.bracket(), row.scope
    name = _RENAMED.get(text, text)
    is_list = bracket and not below and len(row.inside(bracket).split(",", ";")) > 1
    is_value = full_name(row, token, below) in scope.known.declared
    if is_value and not (is_list or text in ("V", "f")):
        return None
    if below and text in _NUMBERS:
        return _number(row, token, below)
    if below and bracket and text in _WITH_DEGREE:
        return _Call(name, [below.whole()], arguments(row), [])
    if below and bracket and text in ("z", "rho_tilde") and not "".join(below.texts).isdigit():
        return _Call(name, [], arguments(row), [below.whole()])
    is_word = token.kind == "name" and not _ACCENT.match(scope.source.text, token.at)
    if is_word and text in built_in() and (bracket or below or row.bracket("[")):
        scripts = below.listed() if below else []
        inside = arguments(row) if row.bracket("(", "[") and _takes_more(text, scripts) else []
        is_last = built_in()[text].subscript == "last"
        return _Call(text, [] if is_last else scripts, inside, scripts if is_last else [])
    if below or not bracket:
        return None
    is_call = text in _UNLESS_BARE and (text not in scope.bare or _is_lone(bracket))
    if text in _PLAIN or is_call or (is_list and name in DEFINITIONS and name not in _WITH_DEGREE):
        return _Call(name, [], arguments(row), [])
    return None


def _takes_more(name: str, scripts: list[Piece]) -> bool:
    return not scripts or built_in()[name].takes(len(scripts) + 1)


def _number(row: Row, token: Token, below: Row) -> _Call | None:
    """a_k, a_hat_k or kappa_k, after which a bracket is an argument only if it looks like one."""
    name, bracket = _RENAMED.get(token.text, token.text), row.bracket()
    if bracket is None or row.peek().is_spaced or row.peek(1).text == "_":
        return None if name == "a" else _Call(name, [below.whole()], [], [])
    inside = row.inside(bracket).whole()
    is_argument = inside.names <= {*_NUMBERS[token.text].split()} and " " not in inside.text
    if is_argument and (inside.is_name or row.peek(1).text not in ("^", "!")):
        row.next()
        return _Call(name, [below.whole()], [inside], [])
    if name == "a" and "".join(below.texts).isdigit():
        return None
    raise row.error(
        rf"this bracket may be an argument or a factor; write \cdot before a factor, or "
        rf"\operatorname{{{name}}}(k, ...)"
    )


def _applied(row: Row, token: Token, call: _Call, above: Row | None, primes: int) -> Piece:
    """The call, with a power or a derivative that stands before its bracket."""
    known, at = row.scope.known, token.at
    is_own = call.name in known.own

    def at_point(*point: Piece) -> Piece:
        parts = *call.before, *point, *call.inside[1:], *call.after
        piece = called(as_typed(call.name), at, *parts)
        return reach.hiding(piece) if is_own or built_in()[call.name].of_family else piece

    times = filled(str(primes), at) if primes else None
    if above and above.texts == ["("] and not primes:
        if is_own or call.name not in ("V", "psi", "f", *_WITH_DEGREE):
            message = r"this superscript may be a derivative or a parameter; write \frac{d^k}{dx^k}"
            raise row.error(message, above.peek().at)
        times, above = above.inside(above.peek()).whole(), None
    if times is None:
        piece = at_point(*call.inside[:1])
    elif not call.inside:
        raise row.error("a derivative needs its argument, as in p_k'(y)", at)
    else:
        point, others = call.inside[0], (*call.before, *call.inside[1:], *call.after)
        is_hidden = reach.may_be_hidden(point.text) and (call.name, point.text) != ("V", "mu")
        if is_own:
            is_hidden |= known.may_use(call.name, point.text)
        is_alone = not is_hidden and not any(point.text in x.names for x in others)
        piece = derivatives.at_point(at_point, point, times, is_alone)
    if above is None:
        return piece
    if not call.inside:
        return constructs.power(piece, above)
    exponent = above.whole()
    if exponent.text.startswith("-"):
        raise row.error("this may be an inverse or a reciprocal; put a power last", exponent.at)
    return raised(piece, exponent)


def _is_lone(bracket: Token) -> bool:
    """Nobody brackets one name or number to multiply by it."""
    texts = [x.text for x in bracket.inside]
    return len(texts) == 1 or (len(texts) == 3 and texts[1] == "_")


def _require_no_call(row: Row, token: Token, piece: Piece, has_power: bool) -> None:
    """Refuse a letter that is used as a function."""
    name, bracket = piece.text, row.bracket()
    if token.text == "Delta" and row.peek().is_variable and not has_power:
        raise row.error(r"this may be a difference or a product; write \cdot for a product")
    if not bracket or row.peek().is_spaced or row.peek(1).text == "_":
        return
    is_known = name in (*row.scope.bare, *row.scope.known.declared)
    is_list = len(row.inside(bracket).split(",", ";")) > 1
    is_sympy = bracket is not row.peek()
    is_function = not {name, token.text}.isdisjoint({*built_in(), *row.scope.known.own})
    if is_list or is_sympy or _is_lone(bracket) or (is_function and not is_known):
        if has_power and is_known and not is_list:
            return
        raise row.error(
            f"there is no function '{name}' here; define it, or write \\cdot for a product",
            token.at,
        )
