"""The signs that are read off a quotient's coefficients, against its values on a grid."""

from itertools import product

import pytest
from sympy import pi, sign, symbols

from symnef.exact.constraints import Constraint
from symnef.exact.fields import Field
from symnef.exact.meter import Meter
from symnef.exact.sign_regions import Region
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE

x, y, z = symbols("x y z", real=True)


@pytest.mark.parametrize(
    "value",
    [x**2 + pi, -x * y - y, (-x - 1) / (x + y), y / x, x - 1, x * z, z + 1, x / (x - 1), 1 / z],
)
def test_by_coefficients(value):
    region = Region([Constraint(x, POSITIVE), Constraint(y, NONNEGATIVE)], Meter(1e9))
    found = region.by_coefficients(Field([x, y, z, pi]).convert(value))
    grid = product((pi / 4, 1, 2), (0, 1), (-2, -1, 0, 1))
    values = (value.subs(dict(zip((x, y, z), point, strict=True))) for point in grid)
    assert found == {sign(v) for v in values if v.is_finite}
