from flint import fmpq_poly
from hypothesis import given
from hypothesis import strategies as st
from sympy import Abs, Poly, S, cos, log, sin, symbols

from symnef import Binomial, Morris, Poisson
from symnef.exact.roots import cells
from symnef.verifier.witness import find_witness

m, mu, x, v2 = symbols("m mu x v2")


def test_a_witness_is_admissible():
    point = find_witness((m - 1) * (m - 2) * (m - 3), S.Zero, Binomial(), [mu])
    assert point[m].is_Integer and point[m] > 3 and 0 < point[mu] < point[m]
    point = find_witness(Abs(v2), v2, Morris(), [mu])
    assert (-1 / point[v2]).is_Integer


def test_equal_expressions_have_none():
    assert find_witness(log(mu**2), 2 * log(mu), Poisson(), [mu]) is None
    assert find_witness(Abs(x), x, Poisson(), [mu, x]) is None
    assert find_witness(sin(x), cos(x)) is not None


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=7))
def test_cells_hold_the_real_roots_in_order(coefficients):
    line = cells([fmpq_poly([*coefficients, 1])])
    roots = [root for root, _ in Poly([1, *coefficients[::-1]], x).real_roots(multiple=False)]
    points = [cell.point().evalf(30) for cell in line]
    assert points == sorted(set(points))
    assert all(abs(a - b.evalf(30)) < 1e-20 for a, b in zip(points[1::2], roots, strict=True))
