"""The cells of polynomials of a high degree, against roots that are known or that FLINT finds."""

from random import Random

import pytest
from flint import arb, fmpq_poly, fmpz_poly

from symnef.exact.roots import cells

x = fmpq_poly([0, 1])
RANDOM = Random(1)


@pytest.mark.parametrize(
    "polynomials",
    [
        *([fmpq_poly([RANDOM.randint(-50, 50) for _ in range(30)] + [1])] for _ in range(5)),
        [fmpq_poly(fmpz_poly.chebyshev_t(32)), x, 3 * x - 2],
        [x**30 + 2],
        [x**31 - 1023 * x**30 - 1023 * x**29 - 3],  # a root just below a power of 2
        [10**9 * x**26 - 7, x**27 + 10**9 + 7],
        [x**26 - 2 * (100 * x - 1) ** 2],  # two roots 10^-28 apart
        [x**26 - 2, 10**40 * (x**26 - 2) + 1],  # roots of two factors, closer still
    ],
)
def test_one_root_lies_between_each_two_samples(polynomials):
    found = cells(polynomials)
    roots = [z for f in polynomials for z, _ in f.numer().complex_roots() if z.imag == arb(0)]
    assert len(found) == 2 * len(roots) + 1
    samples = [cell.sample for cell in found[::2]]
    assert samples == sorted(set(samples))
    for left, root, right in zip(found[::2], found[1::2], found[2::2], strict=False):
        (f,) = (f for f in polynomials if f(left.sample) * f(right.sample) < 0)
        assert [root.sign(g) == 0 for g in polynomials] == [g == f for g in polynomials]
