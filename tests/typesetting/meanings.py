"""What a syntax tree says, whatever its brackets and the order of its terms and factors."""

from collections import Counter
from fractions import Fraction

from symnef.language.declarations import sort_conditions


def meaning(typed):
    claim, *rest = typed.root.parts
    comparisons, declarations = sort_conditions(typed.source, rest)
    steps = {step for relation in comparisons for step in _steps(relation)}
    return _steps(claim), steps, {(_name(x), kind) for x, kind in declarations}


def _steps(relation):
    sides = [*map(_form, relation.parts)]
    return [*zip(sides, relation.text.split(), sides[1:], strict=False)] or sides


def _name(text):
    return text.replace("_", "")  # x1 and x_1 look the same in print


def _form(tree):
    """A number, and the other factors with their whole powers; a lone sum is left open."""
    factors = Counter()
    number = _gather(tree, 1, factors)
    return number, frozenset(factors.items())


def _gather(tree, side, factors):
    parts = tree.parts
    match tree.kind, tree.text:
        case "number", text if Fraction(text) or side > 0:
            return Fraction(text) ** side
        case "group", _:
            return _gather(parts[0], side, factors)
        case "negative", _:
            return -_gather(parts[0], side, factors)
        case "reciprocal", _:
            return _gather(parts[0], -side, factors)
        case "product", _:
            number = 1
            for part in parts:
                number *= _gather(part, side, factors)
            return number
        case "power", _ if parts[0].text == "10" and _is_whole(parts[1]):
            return Fraction(10) ** (side * _form(parts[1])[0])
    factors[_atom(tree), side] += 1
    return 1


def _is_whole(tree):
    number, factors = _form(tree)
    return not factors and Fraction(number).denominator == 1 and abs(number) < 1000


def _atom(tree):
    forms = tuple(map(_form, tree.parts))
    match tree.kind, tree.text:
        case "sum", _:
            return "sum", frozenset(Counter(x for form in forms for x in _addends(form)).items())
        case "name", text:
            return "name", _name(text)
        case "call", "sqrt":
            return "power", "", (*forms, (Fraction(1, 2), frozenset()))
        case "call", "exp":
            return "power", "", ((1, frozenset({((("name", "e"), 1), 1)})), *forms)
        case "call", "diff" if forms[2:] == ((1, frozenset()),):
            return "call", "diff", forms[:2]
        case "call", "a" if forms[1:] == ((1, frozenset({((("name", "v2"), 1), 1)})),):
            return "call", "a", forms[:1]
        case "call", "Γ":
            return "call", "Gamma", forms
    return tree.kind, tree.text, forms


def _addends(form):
    number, factors = form
    if number == 1 and len(factors) == 1:
        (((atom, side), count),) = factors
        if atom[0] == "sum" and side == count == 1:
            return [x for x, n in atom[1] for _ in range(n)]
    return [form]
