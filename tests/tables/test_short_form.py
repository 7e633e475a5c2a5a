import pytest
import sympy

from symnef import NEF, HyperbolicSecant, NegativeBinomial, Poisson, SymnefError, table

y, mu = sympy.symbols("y mu")


@pytest.mark.parametrize("kind", ["p", "tau"])
@pytest.mark.parametrize(
    "family", [NegativeBinomial(), HyperbolicSecant(2), Poisson(), NEF(mu**3, mu)]
)
def test_it_is_the_polynomial_once_its_names_are_put_in(kind, family):
    V = family.variance(mu)
    meaning = {"V": V, "v2": V.diff(mu, 2) / 2, **{"V" + "'" * j: V.diff(mu, j) for j in (1, 2, 3)}}
    row = table(kind, family, order=5, short=True).rows[5]["coefficients"]
    base = y - mu if kind == "p" else y
    short = sum(sympy.sympify(c) * base**n for n, c in enumerate(row))
    assert {x.name for x in short.free_symbols} <= {"y", "mu", *meaning}
    full = short.xreplace({sympy.Symbol(name): value for name, value in meaning.items()})
    assert sympy.cancel(full - getattr(family, kind)(5, y, mu)) == 0


def test_a_prime_is_set_as_one(cli):
    assert "V' y" in cli("table", "tau", "--family", "gamma", "--short", "--format", "latex").output


def test_the_normalised_tables_have_none():
    with pytest.raises(SymnefError, match="short form"):
        table("p-hat", "gamma", short=True)
