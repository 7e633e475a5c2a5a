"""The one table of sympy's functions on Arb's complex balls, and a ball around a sympy number.

Whatever is not listed here gives NaN, so a finite ball is always right. An object of symnef's own
takes part through a method `_enclosure()`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add, mul
from typing import Any

import sympy
from flint import acb, arb, ctx, fmpq, fmpq_poly
from sympy import Add, Basic, Integer, Mul, Pow, Rational

from symnef.exact.roots import real_roots

NAN = acb(arb.nan())
# Past this precision, one value of a higher function can take minutes.
MAX_SPECIAL_BITS = 2**14
_ROOT_BOX = sympy.Rational(1, 2**16)


@dataclass(frozen=True)
class BallFunction:
    """A function's principal value, and a test that no cut or kink meets the balls.

    A pole needs no test, since the value is not finite there.
    """

    value: Callable[..., arb | acb]
    is_analytic: Callable[..., bool] | None = None
    special: bool = False

    def __call__(self, *balls: acb | list[acb], analytic: bool = False) -> acb:
        # Arb bounds sin(NaN) by 1, which would hide a singularity.
        if not all(map(_is_finite, balls)) or (self.special and ctx.prec > MAX_SPECIAL_BITS):
            return NAN
        if analytic and not (self.is_analytic and self.is_analytic(*balls)):
            return NAN
        return acb(self.value(*balls))


def _is_finite(ball: acb | list[acb]) -> bool:
    return all(map(_is_finite, ball)) if isinstance(ball, list) else ball.is_finite()


def _is_integer(z: acb) -> bool:
    return z.imag.is_zero() and z.real.is_integer()


def meromorphic(*_: acb) -> bool:
    """The test for a function that has no cut."""
    return True


def _right_half(*balls: acb) -> bool:
    return balls[-1].real > 0


def _off_negatives(*balls: acb) -> bool:
    return balls[-1].real > 0 or 0 not in balls[-1].imag


def _cut_beyond_1(z: acb) -> bool:
    return 0 not in z.imag or abs(z.real) < 1


def _cut_beyond_i(z: acb) -> bool:
    return 0 not in z.real or abs(z.imag) < 1


def _whole_order(order: acb, z: acb) -> bool:
    return _is_integer(order) or _off_negatives(z)


def _of_reals(function: Callable[..., arb | acb]) -> Callable[..., arb | acb]:
    return lambda *zs: function(*(z.real for z in zs)) if all(z.imag.is_zero() for z in zs) else NAN


def _of_inverse(method: Callable[[acb], acb]) -> Callable[[acb], acb]:
    return lambda z: NAN if 0 in z else method(1 / z)


def _order_first(method: Callable[[acb, acb], acb]) -> Callable[[acb, acb], acb]:
    return lambda order, z: method(z, order)


def _polygamma(n: acb, z: acb) -> acb:
    if not (_is_integer(n) and n.real >= 0):  # the two libraries continue it differently
        return NAN
    value = z.digamma() if n.is_zero() else z.polygamma(n)
    return acb(value.real) if z.imag.is_zero() else value


def _atanh(z: acb) -> acb:
    return acb(z.real.atanh()) if z.imag.is_zero() and abs(z.real) < 1 else z.atanh()


def _zeta(s: acb, a: acb | None = None) -> acb:
    return s.zeta() if a is None else s.zeta(a) if a.real > 0 else NAN


def _harmonic(n: acb, m: acb | None = None) -> acb:
    if m is None or m == 1:
        return (n + 1).digamma() + arb.const_euler()
    return _zeta(m) - _zeta(m, n + 1)


def _lambert_w(z: acb, branch: acb | None = None) -> acb:
    k = 0 if branch is None else branch.unique_fmpz() if _is_integer(branch) else None
    return NAN if k is None else z.lambertw(int(k))


def _polylog(s: acb, z: acb) -> acb:
    real = s.imag.is_zero() and z.imag.is_zero() and z.real < 1
    return acb(z.polylog(s).real) if real else z.polylog(s)


def _beta(a: acb, b: acb | None = None) -> acb:
    b = a if b is None else b
    return a.gamma() * b.gamma() * (a + b).rgamma()


def _heaviside(x: arb, at: arb) -> arb:
    return at if x.is_zero() else arb(1) if x > 0 else arb(0) if x < 0 else at.union(arb(0.5, 0.5))


def _named(
    names: str, is_analytic: Callable[..., bool] | None = None, special: bool = False
) -> dict[type, BallFunction]:
    """Functions of one argument, each as `name` or as `sympy's name:Arb's name`."""
    pairs = (name.split(":") for name in names.split())
    return {
        getattr(sympy, pair[0]): BallFunction(getattr(acb, pair[-1]), is_analytic, special)
        for pair in pairs
    }


FUNCTIONS: dict[type, BallFunction] = {
    **_named("exp sin cos tan cot sec csc sinc sinh cosh tanh coth sech csch", meromorphic),
    **_named("gamma erf erfc erfi", meromorphic),
    **_named("log", _off_negatives),
    **_named("asin acos", _cut_beyond_1),
    **_named("atan asinh", _cut_beyond_i),
    **_named("acosh", lambda z: _off_negatives(z - 1)),
    **_named("loggamma:lgamma", _right_half),
    **_named("arg conjugate sign:sgn"),
    **_named("Si:si Shi:shi fresnels:fresnel_s fresnelc:fresnel_c", meromorphic, True),
    **_named("airyai:airy_ai airybi:airy_bi", meromorphic, True),
    **_named("Ei:ei Ci:ci Chi:chi", _right_half, True),
    **_named("li elliptic_k", None, True),
    sympy.atanh: BallFunction(_atanh, _cut_beyond_1),
    sympy.acot: BallFunction(_of_inverse(acb.atan)),
    sympy.asec: BallFunction(_of_inverse(acb.acos)),
    sympy.acsc: BallFunction(_of_inverse(acb.asin)),
    sympy.acoth: BallFunction(_of_inverse(_atanh)),
    sympy.asech: BallFunction(_of_inverse(acb.acosh)),
    sympy.acsch: BallFunction(_of_inverse(acb.asinh)),
    sympy.atan2: BallFunction(_of_reals(lambda y, x: NAN if 0 in acb(x, y) else arb.atan2(y, x))),
    sympy.Abs: BallFunction(acb.__abs__),
    sympy.re: BallFunction(lambda z: z.real),
    sympy.im: BallFunction(lambda z: z.imag),
    sympy.Max: BallFunction(_of_reals(lambda *values: reduce(arb.max, values))),
    sympy.Min: BallFunction(_of_reals(lambda *values: reduce(arb.min, values))),
    sympy.floor: BallFunction(_of_reals(arb.floor)),
    sympy.ceiling: BallFunction(_of_reals(arb.ceil)),
    sympy.frac: BallFunction(_of_reals(lambda x: x - x.floor())),
    sympy.Mod: BallFunction(_of_reals(lambda a, b: a - b * (a / b).floor())),
    sympy.Heaviside: BallFunction(_of_reals(_heaviside)),
    sympy.factorial: BallFunction(lambda z: (z + 1).gamma(), meromorphic),
    sympy.binomial: BallFunction(
        lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(), meromorphic
    ),
    sympy.RisingFactorial: BallFunction(acb.rising, meromorphic),
    sympy.FallingFactorial: BallFunction(lambda z, k: (z - k + 1).rising(k), meromorphic),
    sympy.beta: BallFunction(_beta, meromorphic),
    sympy.polygamma: BallFunction(_polygamma, meromorphic),
    sympy.harmonic: BallFunction(_harmonic, meromorphic, special=True),
    sympy.zeta: BallFunction(_zeta, meromorphic, special=True),
    sympy.LambertW: BallFunction(_lambert_w),
    sympy.erfinv: BallFunction(_of_reals(arb.erfinv), special=True),
    sympy.erfcinv: BallFunction(_of_reals(arb.erfcinv), special=True),
    sympy.airyaiprime: BallFunction(lambda z: z.airy_ai(derivative=1), meromorphic, special=True),
    sympy.airybiprime: BallFunction(lambda z: z.airy_bi(derivative=1), meromorphic, special=True),
    sympy.besselj: BallFunction(_order_first(acb.bessel_j), _whole_order, special=True),
    sympy.besseli: BallFunction(_order_first(acb.bessel_i), _whole_order, special=True),
    sympy.bessely: BallFunction(_order_first(acb.bessel_y), _off_negatives, special=True),
    sympy.besselk: BallFunction(_order_first(acb.bessel_k), _off_negatives, special=True),
    sympy.uppergamma: BallFunction(_order_first(acb.gamma_upper), _off_negatives, special=True),
    sympy.lowergamma: BallFunction(_order_first(acb.gamma_lower), _off_negatives, special=True),
    sympy.expint: BallFunction(_order_first(acb.expint), _off_negatives, special=True),
    sympy.polylog: BallFunction(_polylog, special=True),
    sympy.elliptic_e: BallFunction(lambda m, *rest: NAN if rest else m.elliptic_e(), special=True),
    sympy.hyper: BallFunction(lambda upper, lower, z: z.hypgeom(upper, lower), special=True),
}
_CONSTANTS: dict[Basic, Callable[[], arb | complex]] = {
    sympy.I: lambda: 1j,
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.EulerGamma: arb.const_euler,
    sympy.Catalan: arb.const_catalan,
    sympy.GoldenRatio: lambda: (1 + arb(5).sqrt()) / 2,
}


def ball_power(base: acb, exponent: acb, analytic: bool = False) -> acb:
    """The principal power, which is finite around 0 for a positive exponent."""
    if not (base.is_finite() and exponent.is_finite()):
        return NAN
    if _is_integer(exponent):
        return base**exponent
    if 0 in base and not analytic and exponent.imag.is_zero() and exponent.real > 0:
        side = arb(0, base.abs_upper() ** exponent.real)
        return acb(side, side)
    return base.pow(exponent, analytic=analytic)


def _root(number: sympy.CRootOf) -> acb:
    polynomial = fmpq_poly([int(c) for c in number.poly.all_coeffs()[::-1]])
    if number.index < len(roots := real_roots(polynomial)):
        return acb(roots[number.index])
    # sympy isolates a complex root by exact bisection.
    side = arb(0, complex_ball(_ROOT_BOX).real)
    box = complex_ball(number.eval_rational(_ROOT_BOX, _ROOT_BOX)) + acb(side, side)
    found: Any = polynomial.numer().complex_roots()
    inside = [root for root, _ in found if root.overlaps(box)]
    return inside[0] if len(inside) == 1 else NAN


def _argument(node: Basic) -> acb | list[acb]:
    return [*map(complex_ball, node)] if isinstance(node, sympy.Tuple) else complex_ball(node)


def complex_ball(number: Basic) -> acb:
    """A ball around a sympy number at the working precision, or NaN.

    >>> complex_ball(sympy.zeta(3) + sympy.I * sympy.asinh(1)).str(5, radius=False)
    '1.2021 + 0.88137j'
    """
    if isinstance(number, Rational):
        return acb(fmpq(number.p, number.q))
    if isinstance(number, Add | Mul):
        return reduce(add if isinstance(number, Add) else mul, map(complex_ball, number.args))
    if isinstance(number, Pow):
        exponent = (
            acb(number.exp.p) if isinstance(number.exp, Integer) else complex_ball(number.exp)
        )
        return ball_power(complex_ball(number.base), exponent)
    if number.func in FUNCTIONS:
        return FUNCTIONS[number.func](*map(_argument, number.args))
    if number in _CONSTANTS:
        return acb(_CONSTANTS[number]())
    if isinstance(number, sympy.Float):  # its `num` would be rounded to mpmath's precision
        is_negative, mantissa, twos, _ = number._mpf_
        return acb(arb((int(-mantissa if is_negative else mantissa), int(twos))))
    if isinstance(number, sympy.CRootOf):
        return _root(number)
    return enclosure() if (enclosure := getattr(number, "_enclosure", None)) else NAN
