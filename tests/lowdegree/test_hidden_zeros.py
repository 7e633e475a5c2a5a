"""Models whose values are 0 without cancelling, and the conditions that come with a result."""

import json
from itertools import combinations, product

import mpmath
import pytest
from sympy import (
    Max,
    Ne,
    Rational,
    Symbol,
    binomial,
    cos,
    exp,
    floor,
    log,
    oo,
    pi,
    sqrt,
    symbols,
    sympify,
    true,
)

from symnef import Gaussian, Model, Morris, Poisson, SymnefError
from symnef.lowdegree.asymptotics import Asymptotics
from symnef.runtime.errors import UndecidedError

n, lamda, a, b, d, eta, w = symbols("n lamda a b d eta w")
ZERO = log(6) - log(2) - log(3)
SKEWED = {"labels": ["sqrt((1-w)/w)", "-sqrt(w/(1-w))"], "weights": ["w", "1-w"]}


def pairs(signal, family=None, spiking="additive", mean=0, subs=None, **prior):
    prior = {"vertices": "n", "arity": 2, "labels": [-1, 1], "signal": signal} | prior
    return Model(family or Gaussian(1), spiking, mean, prior, subs=subs)


def cyclic(L, more=""):
    signal = f"lambda (cos(2 pi (s1 - s2)/{L}){more})/sqrt(n)"
    return pairs(signal, Gaussian(Rational(1, 2)), labels=f"1..{L}")


def test_a_skewed_prior_is_centred():
    model = pairs("lambda s1 s2/sqrt(n)", **SKEWED)
    assert model.answer(degree=2, limit=True)[:3] == (1 + lamda**4 / 4, [], [1, 0, lamda**4 / 4])
    assert model.snr() == lamda**2
    unbalanced = pairs("d(1 + eta s1 s2)/n", "bernoulli", "kin", "d/n", **SKEWED).threshold()
    assert (unbalanced.snr, unbalanced.admissible) == (d * eta**2, (true,))
    assert pairs("(s1 + s2)/sqrt(n)", **SKEWED).limit(degree=1) == 1
    assert pairs("(s1 + s2 + 10^-80)/sqrt(n)", **SKEWED).limit(degree=1) is oo


@pytest.mark.parametrize("L", [7, 10, 15, 16])
def test_cyclic_synchronization(L):
    model = cyclic(L)
    assert model.snr() == lamda**2 / 2
    if L <= 10:
        assert model.limit(degree=2) == 1 + lamda**4 / 4
    with pytest.raises(UndecidedError, match="does not have mean 0"):
        cyclic(L, " + 10^-60").snr()


def test_a_cyclic_norm_against_the_sum_over_all_labels():
    L, total = 7, 0
    with mpmath.workdps(40):
        spikes = [
            [mpmath.cospi(mpmath.mpf(2 * (s - t)) / L) for s, t in combinations((0, *rest), 2)]
            for rest in product(range(L), repeat=2)
        ]
        for x, other in product(spikes, spikes):
            total += (2 * mpmath.fdot(x, other) / 3) ** 3 / 6 / len(spikes) ** 2
        part = cyclic(L).norm_by_degree(3)[3].subs({n: 3, lamda: 1})
        assert part.is_Rational and abs(total - part) < 1e-35


def test_irrational_eigenvalues_against_mpmath():
    model = pairs(
        "(cos(2 pi (s1 - s2)/7) + sqrt(2) cos(4 pi (s1 - s2)/7)/3)/sqrt(n)", labels="1..7"
    )
    kernel = [[model.prior.spike([s, t]).subs(n, 1).n() / 7 for t in range(7)] for s in range(7)]
    expected = max(x**2 for x in mpmath.eigsy(mpmath.matrix(kernel))[0])
    assert abs(model.snr().n() - expected) < 1e-12


@pytest.mark.parametrize("zero", ["log(6) - log(2) - log(3)", ZERO, a * ZERO])
def test_a_null_mean_on_the_boundary_is_refused(zero):
    with pytest.raises(SymnefError, match="null_mean"):
        Model(Poisson(), "kin", zero, {"atoms": [[1]]})


def test_weights_are_summed_exactly():
    def norm(*weights):
        prior = {"atoms": [[1], [0]], "weights": weights}
        return Model(Gaussian(1), "kin", 0, prior).squared_norm(degree=1)

    assert abs(norm("log(2)/log(6)", "log(3)/log(6)").n() - 1 - mpmath.log(2, 6) ** 2) < 1e-14
    with pytest.raises(SymnefError, match="must sum to 1"):
        norm("log(2)/log(6)", "log(3)/log(6) + 10^-70")
    with pytest.raises(UndecidedError, match="could not be shown"):
        norm("floor(w)", "1 - w")


def test_hidden_zeros_in_weights_parameters_and_divisors():
    prior = {"atoms": [[3], ["3/2"]], "weights": [ZERO, 1]}
    assert Model("exponential", "kin", 1, prior).squared_norm() == Rational(4, 3)
    assert Model(Morris(1, ZERO, 0), "additive", 0, {"atoms": [[2]]}).squared_norm() == exp(4)
    shift = cos(pi / 7) - cos(2 * pi / 7) + cos(3 * pi / 7) - Rational(1, 2)
    assert (
        Model("bernoulli", "additive", "1/2", {"atoms": [[a * shift]]}).squared_norm(degree=2) == 1
    )
    with pytest.raises(SymnefError, match="divides by"):
        Model(Gaussian(1), "kin", 0, {"atoms": [[a / ZERO]]})


@pytest.mark.parametrize(
    ("signal", "limit"),
    [
        (n * ZERO + 1, 1),
        (1 / (n * ZERO + 2), Rational(1, 4)),
        (n ** (log(4) / log(2)) - n**2 + 3, 9),
        (binomial(n, 2) / n**2, Rational(1, 4)),
        (n * (exp(1 / n) - 1), 1),
        (abs(5 - n) / n, 1),
    ],
)
def test_limits_of_one_spike(signal, limit):
    assert Model(Gaussian(1), "kin", 0, {"atoms": [[signal, 1 / n]]}).limit(degree=1) == 1 + limit


@pytest.mark.parametrize("size", [Max(a, 0), floor(a), sqrt(a**2) - a])
def test_an_unknown_coefficient_is_not_taken_for_infinity(size):
    with pytest.raises(UndecidedError, match="could not tell"):
        Model(Gaussian(1), "kin", 0, {"atoms": [[size * n]]}).limit(degree=1)


def test_a_root_that_is_not_real_for_large_n_has_no_limit():
    with pytest.raises(SymnefError, match="for large n"):
        pairs("s1 s2 sqrt(a - n)").limit(degree=2)


def test_a_hypergraph_model_tends_to_its_limit():
    signal = "(b + (a-b)(1 + s1 s2 + s1 s3 + s2 s3)/4)/binomial(n,2)"

    def model(**subs):
        mean = "(a + 3b)/(4 binomial(n,2))"
        return pairs(signal, "bernoulli", "kin", mean, {"a": 5, "b": 1} | subs, arity=3)

    assert 0 < abs(model().limit(degree=4) - model(n=10**12).squared_norm(degree=4)) < 1e-10


def test_a_formula_with_fixed_counts_holds_under_its_condition():
    def model(**subs):
        return pairs("delta(s1, s2)", subs=subs, labels="1..3", counts=["n/3"] * 3)

    found = model().answer(degree=3)
    assert found.conditions == [n >= 6]
    assert found.squared_norm.subs(n, 6) == model(n=6).squared_norm(degree=3)
    assert model(n=3).answer(degree=3).conditions == []


@pytest.mark.parametrize("size", range(4))
def test_few_vertices_with_a_symbol_for_a_count(size):
    general = Model.load("clique", subs={"n": 3}).squared_norm(degree=3)
    expected = Model.load("clique", subs={"n": 3, "size": size}).squared_norm(degree=3)
    assert general.subs(Symbol("size"), size) == expected


@pytest.mark.parametrize(
    ("command", "conditions"),
    [
        ("norm wigner --degree 3 --limit", None),
        ("norm sbm --degree 3 --limit", None),
        ("norm wigner --degree 3 --family binomial --set mu=1", ["m >= 3"]),
        ("norm wigner --entrywise-degree 2 --family binomial --set mu=1 --set n=2", ["m >= 2"]),
        ("threshold wigner --entrywise-degree 3 --family binomial --set mu=1", ["m >= 3"]),
        ("threshold wigner --family poisson --set mu=1", [Ne(lamda, 0)]),
        ("norm dense-subgraph --degree 1 --limit --set rho=1/2 --set q=1/3", ["Ne(3*p, 1)"]),
        ("norm wigner --degree 2 --limit --set lambda=(a*n+1)/(a*n+2)", [Ne(a, 0)]),
        ("norm wigner --degree 2 --family bernoulli --set mu=1/2 --set n=3", [Ne(lamda, 0)]),
    ],
)
def test_conditions_are_part_of_the_output(cli, command, conditions):
    found = json.loads(cli(*command.split(), "--format", "json").stdout)
    assert sympify(found.get("conditions")) == sympify(conditions)
    assert ("This holds if" in cli(*command.split()).stdout) == bool(conditions)


@pytest.mark.parametrize("value", [0, 1, 2, 3])
def test_a_solution_counts_where_it_does_once_its_symbols_are_set(value):
    general = Model.load("sbm").threshold()
    cases = zip(general.solutions, general.admissible, strict=True)
    expected = set(Model.load("sbm", subs={"b": value}).threshold().solutions)
    assert {x.subs(b, value) for x, case in cases if case.subs(b, value)} == expected


@pytest.mark.parametrize(
    ("signal", "line"),
    [
        ("lambda x1 x2/sqrt(n)", "lambda s1 s2/sqrt(n)"),
        ("a*s_i*s_j", "a*s1*s2"),
        ("delta(σ_u, σ_v)", "delta(s1, s2)"),
        *((x, "s1 s2") for x in ("s_1 s_2", "s₁s₂", "s[1] s[2]", "si sj", "s1 s_2", "x0 x1")),
    ],
)
def test_a_misspelled_label_is_refused_with_the_line_to_write(signal, line):
    with pytest.raises(SymnefError) as error:
        pairs(signal)
    assert f'\n    signal = "{line}"\n' in str(error.value)
    assert len(pairs(line).spikes) == 2


@pytest.mark.parametrize(
    ("change", "line"),
    [
        ({"mean": "s1/n"}, 'null_mean = "t1/n"'),
        ({"mean": Symbol("s2") * Symbol("t")}, 'null_mean = "u2*t"'),
        ({"weights": ["s1", "1 - s1"]}, 'weights = ["t1", "1 - t1"]'),
        ({"counts": ["s_1", "n - s_1"]}, 'counts = ["t1", "n - t1"]'),
        ({"labels": [0, "s2"]}, 'labels = [0, "t2"]'),
        ({"vertices": "2s1"}, 'vertices = "2t1"'),
        ({"subs": {"a": "s1"}}, 'a = "t1"'),
    ],
)
def test_a_label_outside_the_signal_is_refused(change, line):
    with pytest.raises(SymnefError, match="only the signal") as error:
        pairs("a s1 s2", **change)
    assert str(error.value).endswith(line)


def test_parameters_with_indices_keep_their_meaning():
    a1, a2, s1 = symbols("a1 a2 s1")
    assert set(pairs("a1 s1 s2 + a2").spikes) == {a2 + a1, a2 - a1}
    assert (
        pairs("a1 + a2", mean="a1 - a2").spikes == pairs("a1 + a2", labels=[1]).spikes == [a1 + a2]
    )
    assert pairs("a1 a2", subs={"a1": 2, "a2": 3}).spikes == [6]
    assert pairs("a1", labels=iter([0, 1])).spikes == [a1]
    assert Model(Gaussian(1), "kin", "s1", {"atoms": [[0]]}).null_means == (s1,)


@pytest.mark.parametrize("power", [1, -1])
def test_a_product_of_coefficients_that_is_zero_decides_nothing(power):
    x = Symbol("x", real=True)
    bounded = n * (abs(x) - x) * (abs(x) + x + 1 / n)
    assert bounded.subs(x, -1).expand() == 2
    with pytest.raises(UndecidedError):
        Asymptotics(n).limit((bounded + 1) ** power)
