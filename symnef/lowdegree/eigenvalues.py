"""The eigenvalues that are not 0, of a matrix that is similar to a real symmetric one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from operator import mul

from flint import fmpq_mat
from sympy import Add, Dummy, Expr, Poly, S, sqrt

from symnef.exact.constraints import Constraint
from symnef.exact.fields import Field
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors, tidy
from symnef.exact.rewriting import factorised
from symnef.exact.signs import is_zero, simplified
from symnef.exact.to_sympy import rational
from symnef.lowdegree.scalar_arithmetic import common_factor, transfer
from symnef.runtime.errors import UndecidedError
from symnef.runtime.progress import tracked

Rows = Sequence[Sequence[Expr]]
_Scalars = Sequence[Sequence[Scalar]]


def matrix_product(first: Rows, second: Rows) -> Rows:
    """The product of two matrices, which is quick if the second is sparse."""
    columns = [[(i, x) for i, x in enumerate(xs) if x != 0] for xs in zip(*second, strict=True)]
    return [[Add(*(row[i] * x for i, x in column)) for column in columns] for row in first]


def spectrum(rows: Rows, domain: Sequence[Constraint]) -> tuple[Expr, Counter[Expr]]:
    """A unit, and its multiples that are eigenvalues, with their multiplicities.

    >>> from sympy.abc import x
    >>> spectrum([[x, 2 * x], [2 * x, x]], [])
    (x, Counter({...}))
    """
    field = Field({x for row in rows for x in row})
    distinct = {x: field.convert(x) for row in rows for x in row}
    unit = common_factor(field, list(distinct.values()))
    small, (values,) = transfer(field, [[value / unit for value in distinct.values()]])
    scaled = dict(zip(distinct, values, strict=True))
    matrix = [[scaled[x] for x in row] for row in rows]
    if small.is_rational:
        coefficients = list(map(rational, fmpq_mat(matrix).charpoly().coeffs()[::-1]))
    else:
        coefficients = _characteristic(small, matrix, domain)
    while coefficients[-1] == 0:
        coefficients.pop()
    return in_factors(field, unit), _roots(coefficients, domain)


def _traces(matrix: _Scalars) -> Iterator[Scalar]:
    """Those of the powers 1, 2, ..., two for each product of matrices."""

    def of_product(a: _Scalars, b: _Scalars) -> Scalar:
        return sum(sum(map(mul, *pair)) for pair in zip(a, zip(*b, strict=True), strict=True))

    yield sum(row[s] for s, row in enumerate(matrix))
    power, columns = matrix, list(zip(*matrix, strict=True))
    while True:
        yield of_product(power, power)
        higher = [[sum(map(mul, row, column)) for column in columns] for row in power]
        yield of_product(power, higher)
        power = higher


def _characteristic(field: Field, matrix: _Scalars, domain: Sequence[Constraint]) -> list[Expr]:
    """The coefficients from the highest down, by Newton's identities, until the rest are 0.

    All roots are real, so two coefficients in a row are 0 only if all later ones are.
    """
    found, traces = [field.one], []
    shown: list[Expr] = [S.One]
    steps = tracked(range(1, len(matrix) + 1), "eigenvalues", len(matrix))
    for k, trace in zip(steps, _traces(matrix), strict=False):
        traces.append(trace)
        found.append(-sum(map(mul, found, reversed(traces))) / k)
        value = field.express(found[-1])
        shown.append(S.Zero if is_zero(value, domain) else simplified(value, domain))
        if shown[-1].is_Rational:
            found[-1] = field.convert(shown[-1])
        if shown[-2:] == [0, 0]:
            break
    return shown


def _roots(coefficients: Sequence[Expr], domain: Sequence[Constraint]) -> Counter[Expr]:
    t = Dummy("t")
    found: Counter[Expr] = Counter()
    for factor, times in factorised(Add(*(c * t**k for k, c in enumerate(coefficients[::-1]))))[1]:
        if not factor.has(t):
            continue
        first, *rest = Poly(factor, t).all_coeffs()
        if len(rest) == 1:
            listed = [tidy(-rest[0] / first)]
        elif len(rest) == 2:
            middle = tidy(-rest[0] / (2 * first))
            gap = sqrt(simplified(tidy(middle**2 - rest[1] / first), domain))
            listed = [middle - gap, middle + gap]
        elif all(c.is_Rational for c in (first, *rest)):
            listed = [x for x in Poly([first, *rest], t).real_roots() if isinstance(x, Expr)]
        else:
            advice = "; give its symbols rational values" if factor.free_symbols != {t} else ""
            raise UndecidedError(
                f"the eigenvalues of the kernel are the roots of a polynomial of degree "
                f"{len(rest)} whose coefficients are not rational{advice}"
            )
        for root in listed:
            found[root] += times
    return found
