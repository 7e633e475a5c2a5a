"""A formula at arrays of real values, on `FloatBalls`."""

from collections.abc import Iterable
from functools import reduce
from math import inf, nan
from operator import add, mul
from typing import Any

from flint import acb, acb_poly
from sympy import Add, Expr, Mul, Pow, S, exp, log

from symnef.exact.ball_polynomials import BITS_PER_DEGREE, ball_polynomial
from symnef.exact.ball_table import complex_ball
from symnef.exact.balls import START_BITS
from symnef.exact.operands import operands, symbols_of
from symnef.exact.polynomials import Dense
from symnef.exact.precision import working_bits
from symnef.functions.float_balls import FloatBalls

# A polynomial is expanded around the middle of so many neighbouring points at most. For fewer than
# the least, Arb is quicker at each of them.
_MOST_NEIGHBOURS = 8192
_LEAST_NEIGHBOURS = 48
_POLYNOMIAL_TOLERANCE = 2.0**-37
# A higher power would multiply the rounding error of its base too often.
_MOST_FACTORS = 2**12


class ArrayField:
    """Stands in for a `Field`. The symbols have arrays of finite numbers, equally long.

    A float in them is the decimal that it prints as. An object of symnef's own takes part through a
    method `_on_arrays(field)`, and whatever else is not listed here is NaN.
    """

    is_rational = False  # product trees do not pay

    def __init__(self, numpy: Any, arrays: dict[Expr, Any]) -> None:
        self._numpy, self._arrays = numpy, arrays
        self._known: dict[Expr, FloatBalls] = {}
        self.zero, self.one, self.unknown = (FloatBalls.around(numpy, x) for x in (0, 1, nan))
        self.infinity = FloatBalls(numpy, numpy.float64(inf), self.zero.radius)

    def polynomial(self, coefficients: Iterable[FloatBalls | acb]) -> Dense:
        """The polynomial with these coefficients, lowest power first."""
        return Dense((self.zero + c for c in coefficients), self.zero)

    def convert(self, node: Expr) -> FloatBalls:
        """The values of an expression."""
        if node not in self._known:
            self._known[node] = self._assemble(node)
        return self._known[node]

    def _assemble(self, node: Any) -> FloatBalls:
        if node is S.Infinity:
            return self.infinity
        if node.is_number:
            with working_bits(2 * START_BITS):
                return FloatBalls.around(self._numpy, complex_ball(node))
        if node.is_Symbol:
            return FloatBalls.around(self._numpy, self._arrays[node])
        if isinstance(node, Add | Mul):
            if (degree := _expanded_degree(node)) > 2:
                (symbol,) = symbols_of(node)
                return self._by_taylor(node, degree, self._arrays[symbol])
            return reduce(add if node.is_Add else mul, map(self.convert, node.args))
        if isinstance(node, Pow):
            if node.exp.is_Integer and abs(node.exp) <= _MOST_FACTORS:
                return self.convert(node.base) ** int(node.exp)
            return (self._log(node.base) * self.convert(node.exp)).exp()
        if isinstance(node, exp):
            return self.convert(operands(node)[0]).exp()
        if isinstance(node, log):
            return self._log(operands(node)[0])
        return node._on_arrays(self) if hasattr(node, "_on_arrays") else self.unknown

    def _log(self, node: Expr) -> FloatBalls:
        constant, rest = node.as_coeff_Add()
        return self.convert(rest).log1p() if constant == 1 else self.convert(node).log()

    def _by_taylor(self, polynomial: Expr, degree: int, array: Any) -> FloatBalls:
        """The terms cancel little around a centre that is near, and Arb moves the centre."""
        numpy = self._numpy
        points, places = numpy.unique(array, return_inverse=True)
        found = FloatBalls(numpy, numpy.full(len(points), nan), numpy.full(len(points), nan))
        groups = numpy.array_split(numpy.arange(len(points)), 1 + len(points) // _MOST_NEIGHBOURS)
        with working_bits(2 * START_BITS + BITS_PER_DEGREE * degree):
            balls = ball_polynomial(polynomial)
            while groups:
                if len(group := groups.pop()) < _LEAST_NEIGHBOURS:
                    for n in group:
                        value = FloatBalls.around(numpy, balls(acb(repr(points[n].item()))))
                        found.middle[n], found.radius[n] = value.middle, value.radius
                    continue
                centre = float(points[group[len(group) // 2]])
                shifted = self.polynomial(balls(acb_poly([centre, 1])).coeffs())
                value = shifted(FloatBalls.around(numpy, points[group]) - centre)
                found.middle[group], found.radius[group] = value.middle, value.radius
                groups += numpy.array_split(group[~value.is_within(_POLYNOMIAL_TOLERANCE)], 2)
        return FloatBalls(numpy, found.middle[places], found.radius[places])


def _expanded_degree(node: Expr) -> int:
    """The highest power in a polynomial of one symbol, unless it has a power of a sum; else 0."""
    powers = [x for x in node.atoms(Pow) if not x.is_number]
    if len(node.free_symbols) > 1 or not node.is_polynomial():
        return 0
    is_expanded = all(x.base.is_Symbol for x in powers)
    return max((int(x.exp) for x in powers), default=0) if is_expanded else 0
