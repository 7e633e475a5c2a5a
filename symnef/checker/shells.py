"""The values of the indices that are tried, in order of size."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from itertools import combinations, product

from symnef.exact.sign_sets import NONNEGATIVE, ONLY_ZERO, POSITIVE
from symnef.runtime.errors import TooLargeError
from symnef.terms.problems import Problem
from symnef.terms.tree import BINDERS, Linear, Term, linear

MAX_CASES = 2_000_000


def require_few_cases(problem: Problem, order: int) -> None:
    """Refuse an order at which the indices have too many values."""
    count = len(problem.indices)
    if count > 2 and (order + 1) ** count * (sides := 2 ** len(problem.signed)) > MAX_CASES:
        raise TooLargeError(
            f"{count} indices up to {order} make more than {MAX_CASES} cases; "
            f"order {int((MAX_CASES / sides) ** (1 / count)) - 1} would fit"
        )


def shell(problem: Problem, top: int) -> Iterator[dict[str, int]]:
    """The values of the indices at which the largest in size is `top`."""
    for sizes in _shell(len(problem.indices), top):
        pairs = zip(problem.indices, sizes, strict=True)
        for values in product(*((n, -n) if n and x in problem.signed else (n,) for x, n in pairs)):
            yield dict(zip(problem.indices, values, strict=True))


def _shell(count: int, top: int) -> Iterator[tuple[int, ...]]:
    """The tuples whose largest entry is `top`, in dictionary order."""
    if count <= 1:
        yield (top,) * count
        return
    for first in range(top):
        yield from ((first, *rest) for rest in _shell(count - 1, top))
    yield from ((top, *rest) for rest in product(range(top + 1), repeat=count - 1))


def exchangeable(problem: Problem) -> list[tuple[str, str]]:
    """The pairs of indices whose exchange only reorders the terms of sums and products."""
    nodes = (node for term in problem.terms for node in term.walk())
    bound = {node.label for node in nodes if node.op in BINDERS}
    own = {*problem.indices} - bound - {*problem.values}

    def form(names: Mapping[str, str]) -> Hashable:
        rules = frozenset((_unordered(term, names), allowed) for term, allowed in problem.rules)
        terms = (problem.left, problem.right, *problem.values.values())
        return rules, *(_unordered(term, names) for term in terms)

    return [
        (a, b)
        for a, b in combinations(problem.indices, 2)
        if own >= {a, b} and (a in problem.signed) == (b in problem.signed)
        if form({a: b, b: a}) == form({})
    ]


def _unordered(term: Term, names: Mapping[str, str]) -> Hashable:
    """The term with some names replaced, and without the order of its sums and products."""

    def operands(node: Term) -> list[Hashable]:
        if node.op != term.op:
            return [_unordered(node, names)]
        return [x for part in node.args for x in operands(part)]

    if term.op in ("add", "mul"):
        return term.op, frozenset(Counter(operands(term)).items())
    if not term.args:
        return names.get(term.label, term.label) if term.op == "name" else term
    return term.op, term.data, *(_unordered(part, names) for part in term.args)


def last_index(problem: Problem) -> int | None:
    """The largest size that the conditions allow any index, if they bound them all."""
    forms = [
        {name: side * c for name, c in form.items()}
        for rule in problem.rules
        if rule.allowed in (POSITIVE, NONNEGATIVE, ONLY_ZERO) and (form := linear(rule.term))
        if form.keys() <= {"", *problem.indices}
        for side in ((1, -1) if rule.allowed == ONLY_ZERO else (1,))
    ]
    last = 0
    for signs in product((1, -1), repeat=len(problem.signed)):
        side = dict(zip(problem.signed, signs, strict=True))
        turned = [{name: c * side.get(name, 1) for name, c in form.items()} for form in forms]
        if (found := _last_from_zero(turned, len(problem.indices))) is None:
            return None
        last = max(last, found)
    return last


def _last_from_zero(forms: list[Linear], count: int) -> int | None:
    """The same for `count` indices that are not negative, as no form is."""
    bounds: dict[str, int] = {}
    for form in forms * count:
        rising = [name for name, c in form.items() if name and c > 0]
        if all(name in bounds for name in rising):
            room = form[""] + sum(form[name] * bounds[name] for name in rising)
            for name in (name for name, c in form.items() if name and c < 0):
                most = int((room / -form[name]).floor())
                bounds[name] = min(most, bounds.get(name, most))
    return max([0, *bounds.values()]) if len(bounds) == count else None
