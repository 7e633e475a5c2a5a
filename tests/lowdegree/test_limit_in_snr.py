import pytest
from sympy import Symbol, exp, simplify, sqrt

from symnef import Model

snr = Symbol("snr")


def test_the_block_model_has_the_limit_of_mossel_neeman_and_sly(cli):
    found = Model.load("sbm").threshold().limit_in_snr
    assert simplify(found - exp(-snr / 2 - snr**2 / 4) / sqrt(1 - snr)) == 0
    assert "sqrt(1 - snr)" in cli("threshold", "sbm").output


@pytest.mark.parametrize(
    ("name", "options", "degree"),
    [
        ("sbm", {"subs": {"k": 3}}, None),
        ("wigner", {"family": "sech"}, 3),
        ("sparse-pca", {}, None),
    ],
)
def test_it_is_the_limit(name, options, degree):
    found = Model.load(name, **options).threshold(entrywise_degree=degree)
    assert found.limit_in_snr.has(snr)
    assert simplify(found.limit_in_snr.subs(snr, found.snr) / found.limit) == 1
