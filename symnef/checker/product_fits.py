"""A short product that has given values at some indices. It is a guess until it is checked.

The product is a constant, a power b^k for each index, and a few factors such as k! and k + 1. Take
integer weights that sum to 0 against 1 and against each index. The product of the values to those
weights, modulo a prime, is blind to the constant and the powers, and multiplies as the factors do.
So the factors are found by looking up that one number, and the rest is read off exactly.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations
from math import factorial, prod
from random import Random
from typing import NamedTuple, cast

from flint import fmpq, fmpz_mat
from sympy import Expr, Mul, S, count_ops

from symnef.definitions.algebra import ONE, Algebra, Mixed, Value, parts, plain
from symnef.exact.meter import size
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors
from symnef.exact.quotients import Quotient
from symnef.language.spelling import as_typed

Case = tuple[int, ...]
# The text of each factor, and its exponent.
Product = Counter[str]

_PRIME = 2**61 - 1
_MAX_TERMS, _MAX_OPERATIONS, _MAX_HEIGHT = 12, 6, 1000
# A fit needs this many cases beyond those that fix the constant and the powers.
_SPARE = 2
_FEW_FACTORS = 45


class _Factor(NamedTuple):
    text: str
    at: Callable[[Case], Scalar]


_Table = dict[int, tuple[tuple[_Factor, int], ...]]


class Fitter:
    """Fits products in the `indices`. `variance` and `v2` are the family's, if there is one."""

    def __init__(
        self,
        algebra: Algebra,
        indices: Sequence[str],
        symbols: Sequence[str],
        variance: Value | None,
        v2: Value | None,
    ) -> None:
        self._algebra, self._indices, self._variance = algebra, indices, variance
        random = Random(0)
        self._point = [fmpq(random.getrandbits(40)) for _ in algebra.field.generators]
        self._factors = list(_factors(indices, {x: algebra.generators[x] for x in symbols}, v2))
        self._table = cache(self._tabulated)

    def fit(self, values: Mapping[Case, Value]) -> Product | None:
        """A product with these values, as far as they are not 0."""
        values = {case: x for case, x in values.items() if x}
        if not values or any(len(parts(x)) > 1 for x in values.values()):
            return None
        keys = {key for x in values.values() for key in parts(x)}
        if len(keys) == 1:
            scalars = {case: scalar for case, x in values.items() for scalar in parts(x).values()}
            return self._of_scalars(scalars, keys.pop())
        squares = {case: plain(x * x) for case, x in values.items()}
        if any(isinstance(x, Mixed) for x in squares.values()):
            return None
        square = self._of_scalars(squares, S.One)
        return None if square is None else Counter([f"sqrt({spelled(square)})"])

    def _residue(self, value: Scalar) -> int:
        """The value at one point, modulo the prime."""
        if isinstance(value, Quotient):
            value = value.numerator(*self._point) / value.denominator(*self._point)
        number = fmpq(value)
        return int(number.p) * pow(int(number.q), -1, _PRIME) % _PRIME

    def _mark(self, values: Sequence[Scalar], weights: Sequence[int]) -> int:
        pairs = zip(values, weights, strict=True)
        return prod(pow(self._residue(x), w, _PRIME) for x, w in pairs) % _PRIME

    def _tabulated(self, cases: tuple[Case, ...]) -> tuple[list[int], _Table] | None:
        """The weights, and the shortest product of up to two factors for each mark."""
        kernel, nullity = fmpz_mat(
            [[1] * len(cases), *map(list, zip(*cases, strict=True))]
        ).nullspace()
        if self._indices and nullity < _SPARE:
            return None
        random = Random(0)
        mixture = [random.getrandbits(20) for _ in range(nullity)]
        weights = [
            sum(int(kernel[row, n]) * c for n, c in enumerate(mixture)) for row in range(len(cases))
        ]
        singles: dict[int, tuple[_Factor, int]] = {}
        for factor in self._factors:
            if all(values := [factor.at(case) for case in cases]):
                mark = self._mark(values, weights)
                singles.setdefault(mark, (factor, 1))
                singles.setdefault(pow(mark, -1, _PRIME), (factor, -1))
        table: _Table = {mark: (single,) for mark, single in singles.items()}
        table[1] = ()
        first = list(singles.items())[: 2 * _FEW_FACTORS]
        for (a, one), (b, other) in combinations_with_replacement(first, 2):
            table.setdefault(a * b % _PRIME, (one, other))
        return weights, table

    def _of_scalars(self, values: Mapping[Case, Value], key: Expr) -> Product | None:
        if (tabulated := self._table(tuple(values))) is None:
            return None
        weights, table = tabulated
        try:
            mark = self._mark(list(values.values()), weights)
        except (ValueError, ZeroDivisionError):  # the prime divides a value
            return None
        # With each product the table has its inverse, which spares a division.
        found = [
            (*table[rest], *((factor, -n) for factor, n in own))
            for other, own in table.items()
            if (rest := mark * other % _PRIME) in table
        ]
        if not found:
            return None
        chosen = min(found, key=lambda x: (len(x), sum(len(factor.text) for factor, _ in x)))
        rests = {
            case: plain(prod(((factor.at(case) * ONE) ** -n for factor, n in chosen), start=value))
            for case, value in values.items()
        }
        if (product := self._geometric(rests, key)) is not None:
            for factor, n in chosen:
                product[factor.text] += n
        return product

    def _geometric(self, values: Mapping[Case, Value], key: Expr) -> Product | None:
        """A constant, and a power for each index that the cases let move."""
        product, values = Product(), dict(values)
        for place, index in enumerate(self._indices):
            steps = (
                (a, b)
                for a, b in permutations(values, 2)
                if b[:place] == a[:place] and b[place] == a[place] + 1
            )
            step = min(
                steps,
                key=lambda pair: sum(x != y for x, y in zip(*pair, strict=True)),
                default=None,
            )
            if step is None:
                continue
            base = plain(values[step[1]] * self._algebra.inverse(values[step[0]], noted=False))
            if (own := self._simple(base, S.One)) is None:
                return None
            values = {
                case: plain(x * cast(Scalar, base) ** -case[place]) for case, x in values.items()
            }
            for text, n in own.items():
                product[f"{_enclosed(text)}^{as_typed(index)}"] += n
        constant, *others = values.values()
        if any(x != constant for x in others) or (own := self._simple(constant, key)) is None:
            return None
        own.update(product)
        return own

    def _simple(self, value: Value, key: Expr) -> Product | None:
        """A short value in factors, with V(mu) wherever that makes it shorter."""
        if size(value)[0] > _MAX_TERMS:
            return None
        field, V = self._algebra.field, self._variance
        options = [(value, 0)]
        if isinstance(V, Quotient) and isinstance(value, Quotient):
            options += [(plain(value * V**-n), n) for n in (1, -1, 2, -2)]
        written = [(in_factors(field, field.zero + x) * key, n) for x, n in options]
        rest, n = min(written, key=lambda pair: len(pair[0].free_symbols) + _length(pair[0]))
        number, others = rest.as_coeff_Mul(rational=True)
        top, bottom = number.as_numer_denom()
        if count_ops(others) > _MAX_OPERATIONS or max(abs(top), bottom) > _MAX_HEIGHT:
            return None
        product = Product({"-1": int(bool(top < 0)), str(abs(top)): 1})
        product[str(bottom)] -= 1
        for base, exponent in (x.as_base_exp() for x in Mul.make_args(others)):
            if not exponent.is_Integer:
                side = -1 if exponent.is_negative else 1
                base, exponent = base ** (side * exponent), side
            text = "e" if base is S.Exp1 else as_typed(str(base).replace("**", "^"))
            product[f"({text})" if base.is_Add else text] += int(exponent)
        product["V(mu)"] += n
        return Product({text: n for text, n in product.items() if n and text != "1"})


def _length(value: Expr) -> int:
    return count_ops(value.as_coeff_Mul()[1])


def _factors(
    indices: Sequence[str], symbols: Mapping[str, Value], v2: Value | None
) -> Iterator[_Factor]:
    """The likeliest come first. One that has no value at a case gives 0, which rules it out."""

    def line(weights: Mapping[int, int], shift: Scalar) -> Callable[[Case], Scalar]:
        return lambda case: sum(w * case[place] for place, w in weights.items()) + shift

    def of_line(text: str, weights: Mapping[int, int]) -> _Factor:
        at = line(weights, 0)
        return _Factor(text, lambda case: factorial(n) if (n := at(case)) >= 0 else 0)

    def a_hat(v: Value, place: int, is_a: bool) -> Callable[[Case], Scalar]:
        @cache
        def of(k: int) -> Value:
            return plain(of(k - 1) * (v * (k - 1) + 1) * (k if is_a else 1)) if k else ONE

        return lambda case: of(case[place]) if case[place] >= 0 else 0

    named = list(enumerate(map(as_typed, indices)))
    for i, k in named:
        yield of_line(f"{k}!", {i: 1})
        if v2 is not None:
            yield _Factor(f"a_hat({k})", a_hat(v2, i, False))
            yield _Factor(f"a({k})", a_hat(v2, i, True))
        yield _Factor(k, line({i: 1}, 0))
        yield _Factor(f"({k} + 1)", line({i: 1}, 1))
    for (i, k), (j, l) in permutations(named, 2):
        yield of_line(f"({k} - {l})!", {i: 1, j: -1})
        yield _Factor(f"({k} - {l})", line({i: 1, j: -1}, 0))
        yield _Factor(f"({k} - {l} + 1)", line({i: 1, j: -1}, 1))
    for (i, k), (j, l) in combinations(named, 2):
        yield of_line(f"({k} + {l})!", {i: 1, j: 1})
        yield _Factor(f"({k} + {l})", line({i: 1, j: 1}, 0))
        yield _Factor(f"({k} + {l} + 1)", line({i: 1, j: 1}, 1))
    for i, k in named:
        yield of_line(f"(2*{k})!", {i: 2})
        for w, c in ((1, -1), (1, 2), (2, 1), (2, -1), (1, -2), (1, 3), (2, 3), (3, 1), (3, 2)):
            yield _Factor(f"({f'{w}*' * (w > 1)}{k}{_offset(c)})", line({i: w}, c))
    for i, k in named:
        if v2 is not None:
            yield _Factor(f"(1 + {k}*v2)", lambda case, i=i: plain(v2 * case[i] + 1))
            yield _Factor(f"(1 + ({k} - 1)*v2)", lambda case, i=i: plain(v2 * (case[i] - 1) + 1))
        for name, x in symbols.items():
            for w, c in ((1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1)):
                text = f"({as_typed(name)} {'+' if w > 0 else '-'} {k}{_offset(c)})"
                yield _Factor(text, line({i: w}, x + c))


def _offset(c: int) -> str:
    return f" {'+' if c > 0 else '-'} {abs(c)}" if c else ""


def _enclosed(text: str) -> str:
    """The text as the base of a power."""
    is_plain = text.replace("_", "").isalnum() or (text.endswith(")") and "^" not in text)
    return text if is_plain or text.endswith("!") else f"({text})"


def _raised(text: str, n: int) -> str:
    if n == 1:
        return text
    base, _, index = text.rpartition("^")
    return f"{base}^({n}*{index})" if index.isidentifier() and base else f"{_enclosed(text)}^{n}"


def spelled(product: Product) -> str:
    """The product as it is typed, with numbers and signs first.

    >>> spelled(Counter({"V(mu)^k": 2, "-1": 1, "2": 1, "k!": -1, "(k + 1)": -1}))
    '-2*V(mu)^(2*k)/(k!*(k + 1))'
    """
    texts = sorted(
        (text for text in product if text not in ("1", "-1")),
        key=lambda text: (not text.isdecimal(), not text.startswith("(-1)^")),
    )
    above = [_raised(text, product[text]) for text in texts if product[text] > 0]
    below = [_raised(text, -product[text]) for text in texts if product[text] < 0]
    bottom = "*".join(below) if len(below) < 2 else f"({'*'.join(below)})"
    return "-" * (product["-1"] % 2) + ("*".join(above) or "1") + f"/{bottom}" * bool(below)
