"""A term of the kernel in the language's notation. Nothing in it is left out or simplified."""

import json
from typing import cast

from symnef.kernel.session import Malformed, Term
from symnef.kernel.terms import NUMBER

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_RELATIONS = ("=", "!=", ">", ">=", "whole")


def written(term: Term, tightness: int = _SUM) -> str:
    """The text, in brackets if it binds less tightly than is asked.

    >>> written(["mul", ["add", "k", ["mul", -1, "x"]], ["pow", ["factorial", "k"], -1]])
    '(k - x)/k!'
    """
    text, own = _text(term)
    return f"({text})" if own < tightness else text


def _name(name: str) -> str:
    """A name that could be read as something else is put in quotes."""
    is_plain = name.replace("'", "").isidentifier() and name.isascii() and name not in ("e", "pi")
    return (
        name.replace("lamda", "lambda") if is_plain and "lambda" not in name else json.dumps(name)
    )


def _listed(terms: list[Term]) -> str:
    return ", ".join(map(written, terms))


def _text(term: Term) -> tuple[str, int]:
    match term:
        case int() if not isinstance(term, bool):
            return str(term), _ATOM if term >= 0 else _SUM
        case str():
            return _name(term), _ATOM
        case ["number", str(text)] if NUMBER.fullmatch(text):
            return text, _SUM if text[0] == "-" else _PRODUCT if "/" in text else _ATOM
        case ["add", first, *rest]:
            texts = (written(x) for x in rest)
            return written(first) + "".join(
                f" - {x[1:]}" if x[0] == "-" else f" + {x}" for x in texts
            ), _SUM
        case ["mul", -1, *factors] if factors:
            return "-" + written(["mul", *factors], _PRODUCT), _SUM
        case ["mul", only]:
            return _text(only)
        case ["mul", first, *rest]:
            is_negative = isinstance(first, int) and first < 0
            text = str(first) if is_negative else written(first, _PRODUCT)
            return text + "".join(map(_factor, rest)), _SUM if is_negative else _PRODUCT
        case ["pow", base, -1]:
            return f"1/{written(base, _POWER)}", _PRODUCT
        case ["pow", base, exponent]:
            return f"{written(base, _ATOM)}^{written(exponent, _ATOM)}", _POWER
        case ["factorial" | "double_factorial" as op, x]:
            return written(x, _ATOM) + ("!" if op == "factorial" else "!!"), _POWER
        case ["e" | "pi" as name]:
            return name, _ATOM
        case ["list", *entries]:
            return f"[{_listed(entries)}]", _ATOM
        case ["p" | "tau" as op, k, y, mean, *V]:
            return f"{op}({_listed([k, y, mean])}, V = [{_listed(V)}])", _ATOM
        case ["E", str(y), body, mean, *V]:
            return (
                f"E[{written(body)}, over {_name(y)}, mean {written(mean)}, V = [{_listed(V)}]]",
                _ATOM,
            )
        case ["let", str(name), body, value]:
            return f"({written(body)} at {_name(name)} = {written(value)})", _ATOM
        case ["when", gap, yes, no]:
            return f"({written(yes)} if {written(gap)} >= 0, else {written(no)})", _ATOM
        case ["sum" | "prod" | "diff" | "coeff" | "sequence" as op, str(x), body, *rest]:
            return f"{op}({_listed([body, x, *rest])})", _ATOM
        case ["polynomial", ["list", *xs], *rows] if all(isinstance(x, list) and x for x in rows):
            # Each base is written once: a copy in each row would double at each level.
            table = (["list", *row] for row in cast(list[list[Term]], rows))
            return f"polynomial({_listed([['list', *xs], *table])})", _ATOM
        case [str(op), *args]:
            return f"{_name(op)}({_listed(args)})", _ATOM
    return f"<no term: {json.dumps(json.dumps(term))}>", _ATOM


def _factor(term: Term) -> str:
    match term:
        case ["pow", base, -1]:
            return f"/{written(base, _POWER)}"
    return f"*{written(term, _POWER)}"


def related(term: Term, relation: str) -> str:
    """A term and its relation to 0."""
    if relation in ("whole", "is right"):
        return f"{written(term)} {'is whole' if relation == 'whole' else relation}"
    return f"{written(term)} {relation} 0"


def stated(statement: object) -> tuple[str, str]:
    """The claim, and for which values. Raises `Malformed` if a part could not be printed."""
    match statement:
        case {
            "left": left,
            "relation": "=" | "<" | "<=" | ">" | ">=" as relation,
            "right": right,
            "indices": list(indices),
            "reals": list(reals),
            "conditions": list(conditions),
            "values": list(values),
            **others,
        } if (
            not others
            and all(_is_pair(row, object, str) and row[1] in _RELATIONS for row in conditions)
            and all(_is_pair(row, str, object) for row in values)
            and all(isinstance(name, str) for name in (*indices, *reals))
        ):
            ranges = {"integer": indices, "real": reals}
            parts = [f"{kind} {', '.join(map(_name, x))}" for kind, x in ranges.items() if x]
            parts += [f"{_name(name)} = {written(value)}" for name, value in values]
            parts += [related(*condition) for condition in conditions]
            claim = f"{written(left)} {relation} {written(right)}"
            return claim, "for " * bool(parts) + "; ".join(parts)
    raise Malformed("a statement lacks a key, or has a value of the wrong kind")


def _is_pair(row: object, *kinds: type) -> bool:
    return isinstance(row, list) and len(row) == 2 and all(map(isinstance, row, kinds))
