"""The hypergeometric solutions of a recurrence, by Petkovsek's algorithm."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import prod

from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Value, Variable, variable
from symnef.proving.elimination import cleared, combination
from symnef.proving.value_parts import degree, leading, moved

_MAX_PAIRS, _MAX_DEGREE = 64, 6


def roots(coefficients: Sequence[Value]) -> list[Value]:
    """Those of the polynomial with these coefficients that are rational functions, but for 0."""
    z = variable("#root", "real")
    polynomial = sum((c * z.value**i for i, c in enumerate(coefficients)), ZERO)
    parts = (x.powers_of(z) for x, e in polynomial.factors()[1] if e > 0)
    return [-x[0].over(x[1]) for x in parts if x.keys() == {0, 1}]


def ratios(recurrence: Sequence[Value], n: Variable) -> list[Value]:
    """The ratio of one solution of each kind. Two of one kind have a rational quotient."""
    coefficients, order = cleared(recurrence), len(recurrence) - 1
    ends = (_divisors(x, n) for x in (coefficients[0], moved(coefficients[-1], n, 1 - order)))
    pairs = sorted(product(*ends), key=lambda x: degree(x[0], n) + degree(x[1], n))
    found: dict[object, Value] = {}
    for a, b in islice(pairs, _MAX_PAIRS):
        twisted = [
            prod((moved(a if j < i else b, n, j) for j in range(order)), start=c)
            for i, c in enumerate(coefficients)
        ]
        top = max(degree(x, n) for x in twisted)
        for z in roots([leading(x, n) if x and degree(x, n) == top else ZERO for x in twisted]):
            kind = _kind(ratio := (z * a).over(b), n), z
            if kind not in found and _has_polynomial([x * z**i for i, x in enumerate(twisted)], n):
                found[kind] = ratio
                if len(found) == order:
                    return [*found.values()]
    return [*found.values()]


def _divisors(polynomial: Value, n: Variable) -> Iterator[Value]:
    linear = [(x.over(leading(x, n)), e) for x, e in polynomial.factors()[1] if degree(x, n) == 1]
    for powers in islice(product(*([x**i for i in range(e + 1)] for x, e in linear)), _MAX_PAIRS):
        yield prod(powers, start=ONE)


def _kind(ratio: Value, n: Variable) -> frozenset[tuple[Value, int]]:
    classes: dict[Value, int] = {}
    for x, e in ratio.factors()[1]:
        if degree(x, n):
            key = x.over(leading(x, n)).shifted()[0]
            classes[key] = classes.get(key, 0) + e
    return frozenset(x for x in classes.items() if x[1])


def _has_polynomial(recurrence: Sequence[Value], n: Variable) -> bool:
    """Whether a polynomial of low degree solves it."""
    terms, images = cleared(recurrence), list[dict[int, Value]]()
    for _ in range(_MAX_DEGREE + 1):
        if not (image := sum(terms, ZERO)):
            return True
        images.append(image.powers_of(n))
        terms = [x * (n.value + i) for i, x in enumerate(terms)]
        if len(images) > 1 and combination(images[::-1]):
            return True
    return False
