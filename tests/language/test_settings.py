import pytest
from sympy import Rational, Symbol

from symnef import Gamma, NegativeBinomial, SymnefError
from symnef.evaluation.selection import select


def test_a_value_goes_to_each_family_that_has_the_name_and_can_take_it():
    selection = select(None, {"m": "5/2"})
    assert list(selection.skipped) == ["binomial"]
    assert NegativeBinomial(Rational(5, 2)) in [setting.family for setting in selection.settings]


def test_values_may_use_each_other_in_any_order():
    (setting,) = select("Negative_Binomial", {"μ": "m/2", Symbol("m"): "2n", "n": 3}).settings
    assert (setting.family, setting.mean) == (NegativeBinomial(6), 3)


def test_a_name_reaches_a_symbol_with_assumptions():
    (setting,) = select(Gamma(Symbol("s", positive=True)), {"s": 0.5}).settings
    assert setting.family == Gamma(Rational(1, 2))


def test_no_two_families_share_a_name():
    settings = select([Gamma(1), Gamma(2), "poisson", "Poisson"], None).settings
    assert [setting.name for setting in settings] == ["Gamma(1)", "Gamma(2)", "poisson"]


@pytest.mark.parametrize("name", ["nu", "mu"])
def test_chi_squared_is_at_its_mean(name):
    (setting,) = select("chi-squared", {name: 6}).settings
    assert (setting.family, setting.mean) == (Gamma(3), 6)


@pytest.mark.parametrize(
    ("family", "subs", "cause"),
    [
        ("poison", None, "Did you mean 'poisson'"),
        ("binomial", {"m": 2.5}, "trials"),
        ("poisson", {"m": 2}, "nothing here uses the name 'm'"),
        ("gamma", {"alpha": "mu", "mu": "alpha"}, "refers to itself"),
        ("gamma", {"mu": 1, "μ": 2}, "set twice"),
        ("gamma", {"mu": "1/(alpha - 1)", "alpha": 1}, "divides by 0"),
        ("chi-squared", {"mu": 1, "nu": 2}, "not both"),
        ("binomial", {"mu": "2m"}, "must lie in"),
        ("gaussian", {"sigma2": "-a^2"}, "positive"),
        (Gamma(Symbol("mu")), None, "also a parameter"),
        ([], None, "empty"),
        ("gamma", {"alpha": "2^n", "n": "10^12"}, "too large"),
        ("gamma", {"alpha": "1 + n!", "n": "10^9"}, "too large"),
        (Gamma, None, "a name or an object"),
    ],
)
def test_refusals(family, subs, cause):
    with pytest.raises(SymnefError, match=cause):
        select(family, subs)
