from math import prod

from flint import fmpq_mpoly_ctx
from hypothesis import example, given
from hypothesis import strategies as st

from symnef.exact.factoring import factors

_, x = fmpq_mpoly_ctx.get(("w", "x"), "lex").gens()


@given(
    st.lists(st.tuples(st.sampled_from([1, 1, 2, 1021]), st.integers(-1100, 1100)), max_size=14),
    st.lists(st.integers(-30, 30), max_size=12),
    st.integers(0, 3),
)
@example([(1, j) for j in range(1, 40)], [], 0)
@example([(1, 5), (1, 1026)], list(range(-5, 6)), 1)  # two roots with one residue
def test_many_linear_factors_are_those_that_flint_finds(lines, slopes, power):
    pieces = [*(a * x + b for a, b in lines), *(j * x + 1 for j in slopes), (x**2 + 3) ** power]
    polynomial = -prod(pieces) / 6
    (number, found), (unit, expected) = factors(polynomial), polynomial.factor()
    assert number == unit
    assert sorted(map(str, found)) == sorted(map(str, expected))
