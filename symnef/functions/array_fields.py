"""A formula at arrays of real values, on `FloatBalls`."""

from collections.abc import Callable, Iterable
from functools import reduce
from math import inf, nan
from operator import add, mul
from typing import Any

from flint import acb, acb_poly
from sympy import Abs, Add, Expr, Mul, Pow, S, cos, exp, log, sin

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
_FUNCTIONS: dict[object, Callable[[FloatBalls], FloatBalls]] = {
    Abs: abs,
    exp: FloatBalls.exp,
    sin: FloatBalls.sin,
    cos: FloatBalls.cos,
}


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

    def composed(self, formula: Expr, symbol: Expr, inner: Expr) -> FloatBalls:
        """The values of a formula in one symbol, which stands for `inner`."""
        outer = ArrayField(self._numpy, {})
        outer._known[symbol] = values = self.convert(inner)
        return outer.convert(formula) if values.middle.ndim else self.unknown

    def _assemble(self, node: Any) -> FloatBalls:
        if node is S.Infinity:
            return self.infinity
        if node.is_number:
            with working_bits(2 * START_BITS):
                return FloatBalls.around(self._numpy, complex_ball(node))
        if node.is_Symbol:
            return FloatBalls.around(self._numpy, self._arrays[node])
        if isinstance(node, Add | Mul):
            if 2 < (degree := _expanded_degree(node)) <= _MOST_FACTORS:
                return self._by_taylor(node, degree)
            return reduce(add if node.is_Add else mul, map(self.convert, node.args))
        if isinstance(node, Pow):
            if node.exp.is_Integer and abs(node.exp) <= _MOST_FACTORS:
                return self.convert(node.base) ** int(node.exp)
            return (self._log(node.base) * self.convert(node.exp)).exp()
        if node.func in _FUNCTIONS:
            return _FUNCTIONS[node.func](self.convert(operands(node)[0]))
        if isinstance(node, log):
            return self._log(operands(node)[0])
        return node._on_arrays(self) if hasattr(node, "_on_arrays") else self.unknown

    def _log(self, node: Expr) -> FloatBalls:
        constant, rest = node.as_coeff_Add()
        return self.convert(rest).log1p() if constant == 1 else self.convert(node).log()

    def _by_taylor(self, polynomial: Expr, degree: int) -> FloatBalls:
        """The terms cancel little around a centre that is near, and Arb moves the centre."""
        numpy, (symbol,) = self._numpy, symbols_of(polynomial)
        given, is_exact = self.convert(symbol), symbol in self._arrays
        points, places = numpy.unique(self._arrays.get(symbol, given.middle), return_inverse=True)
        radii = numpy.zeros(len(points))
        numpy.maximum.at(radii, places, given.radius)
        found = FloatBalls(numpy, numpy.full(len(points), nan), numpy.full(len(points), nan))
        finite = numpy.flatnonzero(numpy.isfinite(points + radii))
        groups = numpy.array_split(finite, 1 + len(finite) // _MOST_NEIGHBOURS)
        with working_bits(2 * START_BITS + BITS_PER_DEGREE * degree):
            balls = ball_polynomial(polynomial)
            while groups:
                if len(group := groups.pop()) < _LEAST_NEIGHBOURS and is_exact:
                    for n in group:
                        value = FloatBalls.around(numpy, balls(acb(repr(points[n].item()))))
                        found.middle[n], found.radius[n] = value.middle, value.radius
                elif len(group):
                    centre = float(points[group[len(group) // 2]])
                    shifted = self.polynomial(balls(acb_poly([centre, 1])).coeffs())
                    near = FloatBalls(numpy, points[group].astype(float), radii[group])
                    value = shifted(near - centre)
                    found.middle[group], found.radius[group] = value.middle, value.radius
                    if len(group) > 1:
                        left = group[~value.is_within(_POLYNOMIAL_TOLERANCE)]
                        groups += numpy.array_split(left, 2)
        return FloatBalls(numpy, found.middle[places], found.radius[places])


def _expanded_degree(node: Expr) -> int:
    """The highest power in a polynomial of one symbol, unless it has a power of a sum; else 0."""
    powers = [x for x in node.atoms(Pow) if not x.is_number]
    if len(node.free_symbols) > 1 or not node.is_polynomial():
        return 0
    is_expanded = all(x.base.is_Symbol for x in powers)
    return max((int(x.exp) for x in powers), default=0) if is_expanded else 0
