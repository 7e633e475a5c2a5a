r"""Functions such as \sin and \log, whose argument may stand without a bracket."""

import re
from dataclasses import replace

from symnef.language.latex.pieces import Level, Piece, called, filled, joined, raised
from symnef.language.latex.rows import Row
from symnef.language.latex.symbols import Token

_ARCSINE = "2*atan(#1/(1 + sqrt(1 - #1^2)))"
_OWN = ("exp", "log", "ln", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh", "max", "min")
# The language has no name for these. The argument is put in with its bracket.
_WRITTEN_OUT = {
    "cot": "cos(#2)/sin(#2)",
    "sec": "1/cos(#2)",
    "csc": "1/sin(#2)",
    "coth": "1/tanh(#2)",
    "sech": "1/cosh(#2)",
    "csch": "1/sinh(#2)",
    "asin": _ARCSINE,
    "acos": f"(pi/2 - {_ARCSINE})",
    "asinh": "log(#1 + sqrt(#1^2 + 1))",
    "acosh": "log(#1 + sqrt(#1 - 1)*sqrt(#1 + 1))",
    "atanh": "log((1 + #1)/(1 - #1))/2",
}
_NAMES = {
    **{name: name for name in (*_OWN, *_WRITTEN_OUT)},
    **{
        f"{prefix}{name}": f"a{name}"
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
        for prefix in ("arc", "ar")
    },
}
# After these, n x and (n + 1) x are often one argument.
_OF_ANGLES = re.compile("(sin|cos|tan|cot|sec|csc)h?")
_MULTIPLIER = re.compile("[0-9]+|pi|[j-n]")
_STARTS = (r"\sum", r"\prod", r"\int", r"\mathbb{E}")


def _name(token: Token) -> str | None:
    return _NAMES.get(token.text.removeprefix("\\"))


def is_elementary(row: Row) -> bool:
    return _name(row.peek()) is not None and row.peek().text not in row.scope.known.own


def elementary(row: Row) -> Piece:
    """The function with its scripts and its argument."""
    token = row.next()
    name, at = _name(token) or "", token.at
    below, above, primes = row.scripts()
    if primes or (below and name != "log"):
        raise row.error(f"{name} takes no prime and no subscript here", at)
    if above and name == "exp" and above.take("<="):
        return called("f_truncated", at, above.whole(), *_arguments(row, name), filled("0", at))
    exponent = above and above.whole()
    if exponent and exponent.text == "-1" and f"a{name}" in _NAMES:
        name, exponent = f"a{name}", None
    if above and exponent and (exponent.text == "-1" or above.tokens[0].text == "("):
        message = "this may be a power, an inverse or a derivative; put a power after the bracket"
        raise row.error(message, exponent.at)
    parts = [*_arguments(row, name), *([below.whole()] if below else [])]
    if name in _WRITTEN_OUT and len(parts) == 1:
        piece = filled(_WRITTEN_OUT[name], at, parts[0].tight(), parts[0], level=Level.PRODUCT)
    else:
        piece = called(name, at, *parts)
    return raised(piece, exponent) if exponent else piece


def _arguments(row: Row, name: str) -> list[Piece]:
    if bracket := row.bracket("(", "[", r"\{"):
        is_closed = row.next() is not bracket
        parts = row.inside(bracket).listed()
        mark = row.peek().text
        is_power = mark == "^" and parts[0].level < Level.ATOM
        if name in ("log", "ln") and not is_closed and (is_power or mark in ("!", "_")):
            raise row.error(
                rf"this has two readings; write \{name}((...){mark}...) or (\{name}(...)){mark}..."
            )
        is_loose = parts[0].level == Level.SUM or "/" in [x.text for x in bracket.inside]
        is_multiplier = parts[0].names and parts[0].names <= {*"jklmn"} and not parts[0].is_name
        if _OF_ANGLES.fullmatch(name) and (is_loose or is_multiplier) and mark != "e":
            _require_end(row, name, parts[0].tight())
        return parts
    if row.peek().text == "{" and row.peek(1).text not in ("^", "!"):
        piece = row.inside(row.next()).whole()
    else:
        piece = _angle(row) if _OF_ANGLES.fullmatch(name) else row.factor()
    if row.peek().text == "/":
        raise row.error(
            rf"this has two readings; write \{name}({piece.text}/...) or \{name}({piece.text})/..."
        )
    _require_end(row, name, piece)
    return [piece]


def _angle(row: Row) -> Piece:
    r"""One factor, or a multiple such as 2x or n\pi x."""
    parts = [row.factor()]
    while _MULTIPLIER.fullmatch(parts[-1].text) and row.peek().kind == "letter":
        if row.peek().is_spaced:
            break
        start, piece = row.place, row.factor()
        if not piece.is_name:
            row.place = start
            break
        parts.append(piece)
    return replace(joined("*", parts, parts[0].at), level=Level.PRODUCT) if parts[1:] else parts[0]


def _require_end(row: Row, name: str, argument: Piece) -> None:
    """Refuse a factor that may belong to the argument."""
    following = row.peek()
    if row.has_factor() and not (_name(following) or following.text in (*_STARTS, "^", "!")):
        dotted = row.scope.source.edited((following.at, following.at, r" \cdot "))
        raise row.error(
            rf"this has two readings; write \{name}({argument.text} ...), or '{dotted}'"
        )
