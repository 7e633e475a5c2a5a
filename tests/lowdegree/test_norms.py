"""Reference values and edge cases."""

import pickle
from math import comb, factorial

import mpmath
import pytest
from sympy import Rational, Symbol, exp, log, oo, pi, simplify, sqrt, symbols

from symnef import Binomial, Gamma, Gaussian, Model, Morris, Poisson, SymnefError
from symnef.functions import f
from symnef.runtime.errors import TooLargeError, UndecidedError

R = Rational
n, lamda, a, b = symbols("n lamda a b")


def one_coordinate(family, spiking, mu, x, size=1):
    return Model(family, spiking, mu, {"atoms": [[x] * size]})


@pytest.mark.parametrize(
    ("name", "family", "subs", "degree", "expected"),
    [
        ("sbm", None, {"a": 3, "b": 1}, 4, R(457, 432)),
        ("sbm", "poisson", {"a": 3, "b": 1}, 4, R(797, 750)),
        ("sbm", None, {"a": 4, "b": 1, "k": 3}, 4, R(133, 108)),
        ("clique", None, {"size": 3}, 3, R(23, 10)),
        ("dense-subgraph", None, {"rho": "2/5", "p": 1, "q": "1/2"}, 3, R(2900869, 1953125)),
    ],
)
def test_reference_values_with_numbers_first_or_last(name, family, subs, degree, expected):
    model = Model.load(name, family=family, subs=subs | {"n": 5})
    assert model.squared_norm(degree=degree) == expected
    assert (
        Model.load(name, family=family, subs=subs).squared_norm(degree=degree).subs(n, 5)
        == expected
    )
    assert pickle.loads(pickle.dumps(model)).squared_norm(degree=degree) == expected


def test_parts_of_clique_and_wigner():
    parts = Model.load("clique", subs={"n": 5, "size": 3}).norm_by_degree(3)
    assert parts == [1, R(9, 10), R(3, 10), R(1, 10)]
    pairs = n * (n - 1)
    expected = [1, 0, pairs / 4, pairs * (n - 2) / 6, pairs * (15 * n**2 - 63 * n + 68) / 96]
    for d, part in enumerate(Model.load("wigner").norm_by_degree(4)):
        assert (part - expected[d] * (lamda**2 / n) ** d).cancel() == 0


@pytest.mark.parametrize(
    ("spiking", "expected"), [("kin", R(417713, 4608)), ("additive", R(610249, 8192))]
)
def test_listed_gamma_model(spiking, expected):
    prior = {"atoms": [[1, 3], ["5/2", "1/2"]], "weights": ["1/3", "2/3"]}
    assert Model(Gamma(3), spiking, [2, 1], prior).squared_norm(degree=3) == expected
    general = Model("gamma", spiking, [2, 1], prior).squared_norm(degree=3)
    assert general.subs(Symbol("alpha"), 3) == expected


@pytest.mark.parametrize(("name", "arity"), [("wigner", 2), ("tensor-pca", 3)])
def test_high_degree_against_the_sum_over_the_overlap(name, arity):
    size, degree, t = 401, 45, R(4, 9)
    signal = "2/3*sqrt(n)" if arity == 2 else "2/3"
    parts = Model.load(name, subs={"n": size, "lambda": signal}).norm_by_degree(degree)
    sums = [
        sum((-1) ** j * comb(c, j) * comb(size - c, arity - j) for j in range(arity + 1))
        for c in range(size + 1)
    ]
    for d in (17, 44, 45):
        moment = R(sum(comb(size, c) * S**d for c, S in enumerate(sums)), 2**size)
        assert parts[d] == moment * t**d / factorial(d)


def test_binomial_drops_degrees_above_m():
    model = one_coordinate(Binomial(2), "kin", 1, R(3, 2))
    assert model.norm_by_degree(4) == [1, R(1, 2), R(1, 16), 0, 0]
    assert model.squared_norm() == model.squared_norm(entrywise_degree=5) == R(25, 16)
    with pytest.raises(SymnefError, match="does not exist"):
        model.component([3])


def test_binomial_beyond_the_range_of_definition_2_2():
    assert one_coordinate("bernoulli", "kin", "1/5", "3/5").squared_norm() == 2


def test_additive_bernoulli_is_infinite():
    model = one_coordinate("bernoulli", "additive", "1/2", "1/2")
    assert model.norm_by_degree(2) == [1, 1, oo]
    assert model.squared_norm(degree=2) is model.squared_norm(entrywise_degree=2) is oo
    assert model.squared_norm_digits(5, entrywise_degree=2) == "oo"
    with pytest.raises(SymnefError, match="infinite"):
        model.optimal_polynomial(2)
    wigner = Model.load("wigner", family="bernoulli", subs={"mu": "1/2", "n": 10**6, "lambda": 1})
    assert wigner.squared_norm_digits(5, entrywise_degree=3) == "oo"


def test_a_null_polynomial_whose_planted_mean_cancels_is_harmless():
    # y (y - 1) has the planted mean E x^2 - E x/2 at mu = 1/4, which is 0 for this prior.
    prior = {"atoms": [["1/4"], [1]], "weights": ["8/9", "1/9"]}
    model = Model("bernoulli", "additive", "1/4", prior)
    assert model.norm_by_degree(2) == [1, R(16, 27), 0]
    assert model.squared_norm(entrywise_degree=2) == R(43, 27)


def test_additive_poisson_is_finite_at_each_degree():
    model = one_coordinate(Poisson(), "additive", 1, "1/2")
    assert [model.squared_norm(degree=D) for D in (1, 2)] == [R(5, 4), R(41, 32)]
    with pytest.raises(SymnefError, match="leave the lattice"):
        model.squared_norm()


def test_untruncated_norm_at_and_past_the_pole():
    assert one_coordinate("geometric", "kin", 1, 3).squared_norm() is oo
    assert one_coordinate("exponential", "kin", 1, 2).squared_norm_digits(3) == "oo"
    general = one_coordinate("geometric", "kin", 1, "x").squared_norm()
    assert [general.subs(Symbol("x"), x) for x in (2, 3)] == [2, oo]


def test_a_spike_that_never_occurs_does_not_make_the_norm_infinite():
    prior = {"vertices": 3, "arity": 2, "labels": [0, 1], "signal": "1 + s1/2 + s2/2"}
    assert Model("exponential", "kin", 1, prior).squared_norm() is oo
    model = Model("exponential", "kin", 1, prior | {"counts": [2, 1]})
    assert model.squared_norm() == R(1, 3) * R(16, 9) + R(2, 3) * R(4, 3)
    assert model.squared_norm_digits(6) == "1.48148"


def test_finite_norm_with_an_infinite_bound():
    model = one_coordinate("exponential", "kin", 1, "3/2", size=4)
    assert model.squared_norm() == R(256, 81)
    assert model.bounds() == (None, oo)


def test_means_on_and_past_the_boundary():
    assert one_coordinate("bernoulli", "kin", "1/2", 1).squared_norm() == 2
    for mu, x, place in (1, "1/2", "null_mean"), ("1/2", "3/2", "atom 1"), (-1, 0, "null_mean"):
        with pytest.raises(SymnefError, match=place):
            one_coordinate("bernoulli", "kin", mu, x)
    with pytest.raises(SymnefError, match="atom 1"):  # a mean of the mirror image
        one_coordinate(Morris(0, 0, 1), "kin", 1, -1)


def test_symbolic_v2_then_zero():
    t, v0, v1, v2 = symbols("t v0 v1 v2")
    assert f(t, v2).subs(v2, 0) == exp(t)
    general = one_coordinate(Morris(), "kin", 0, 1).squared_norm(degree=3)
    assert general.subs({v0: 1, v1: 0, v2: 0}) == R(8, 3)


def test_equal_means_order_the_channels_neither_way():
    families = Binomial(1), Binomial(2), Poisson(), Gaussian(1)
    found = [one_coordinate(x, "kin", "1/2", "3/4").squared_norm(degree=1) for x in families]
    assert found == [R(5, 4), R(7, 6), R(9, 8), R(17, 16)]
    found = [one_coordinate(x, "kin", "1/10", "9/10").squared_norm(degree=2) for x in families[::2]]
    assert found == [R(73, 9), R(697, 25)]


def test_affine_images_have_the_same_norm():
    image = one_coordinate(Gamma(3).affine(-2, 1), "additive", -3, -1)
    assert image.norm_by_degree(4) == one_coordinate(Gamma(3), "additive", 2, "1/2").norm_by_degree(
        4
    )


def test_limits_of_n_and_then_the_degree():
    w = (a - b) ** 2 / (4 * (a + b))
    cases = [
        ("wigner", None, exp(-(lamda**2) / 2) / sqrt(1 - lamda**2)),
        ("sbm", "poisson", exp(-w) / sqrt(1 - 2 * w)),
        ("sbm", None, exp(-w - w**2) / sqrt(1 - 2 * w)),
    ]
    for name, family, expected in cases:
        found = Model.load(name, family=family).limit()
        assert simplify(found.args[0].expr / expected) == 1
        assert found.subs({lamda: 1, a: 6, b: 2}) is oo


@pytest.mark.parametrize(
    ("family", "subs", "shift"),
    [("bernoulli", {"k": 3}, 0), ("geometric", {"k": 2}, 0), ("poisson", {"k": 2}, "1/(9n^(3/2))")],
)
def test_closed_limit_against_the_limits_of_the_parts(family, subs, shift):
    signal = f"(1 + delta(s1, s2)/3)/n + {shift}"
    prior = {"vertices": "n", "arity": 2, "labels": "1..k", "signal": signal}
    model = Model(family, "kin", "(1 + 1/(3k))/n", prior, subs=subs)
    assert 0 < (model.threshold().limit - model.limit(degree=6)).n(30) < 1e-9


def test_entrywise_limit_with_skewed_noise_and_a_bias():
    # For a weak signal, all but the single edges of degree 3 or less are of a higher order.
    signal = "s1 s2/(1000 sqrt(n)) + 1/(10^6 n)"
    prior = {"vertices": "n", "arity": 2, "labels": [-1, 1], "signal": signal}
    model = Model(Gamma(3), "additive", 2, prior)
    ratio = (model.limit(entrywise_degree=3) - 1) / (model.limit(degree=3) - 1)
    assert 0 < ratio.n(30) - 1 < 1e-5


def test_sech_wigner_at_entrywise_degree_3():
    subs = {"lambda": "4/5"}
    model = Model.load("wigner", family="sech", subs=subs | {"n": 1000})
    assert model.squared_norm_digits(10, entrywise_degree=3) == "1.207581253"
    limit = Model.load("wigner", family="sech", subs=subs).limit(entrywise_degree=3)
    assert str(limit.n(12)) == "1.20934786226"
    with pytest.raises(TooLargeError, match="digits"):
        model.squared_norm(entrywise_degree=3)


@pytest.mark.parametrize("signal", ["1/2", "1", "3/2"])
def test_digits_skip_only_what_is_negligible(signal):
    size = 1500
    with mpmath.workdps(40):
        t = mpmath.mpf(R(signal).p) ** 2 / R(signal).q ** 2 / (2 * size)
        terms = (
            comb(size, c) * mpmath.exp(t * ((size - 2 * c) ** 2 - size)) for c in range(size + 1)
        )
        expected = mpmath.fsum(terms) / 2**size
        found = Model.load("wigner", subs={"n": size, "lambda": signal}).squared_norm_digits(30)
        assert abs(mpmath.mpf(found) / expected - 1) < 1e-29


def test_digits_with_factors_that_are_zero_or_negative():
    prior = {"vertices": 120, "arity": 2, "labels": [-1, 1]}
    opposed = Model("bernoulli", "kin", "1/2", prior | {"signal": "(1 + s1 s2)/2"})
    assert opposed.squared_norm() == 2 ** (comb(120, 2) - 119)
    strong = Model(Gaussian(1), "kin", 0, prior | {"signal": "3 s1 s2", "vertices": 61})
    for model, degree in (opposed, None), (strong, 1):
        digits = model.squared_norm_digits(20, entrywise_degree=degree)
        assert abs(R(digits) / model.squared_norm(entrywise_degree=degree) - 1) < R(1, 10**19)


def test_leading_terms():
    sparse = Model.load("sparse-pca", subs={"rho": "n^(-3/4)"})
    assert sparse.leading_terms(4) == [1, 0, lamda**4 / 4, lamda**6 / 6, lamda**8 * n / 48]
    assert sparse.limit(degree=4) is oo
    clique = Model.load("clique", subs={"size": "sqrt(n log(n))"})
    assert clique.leading_terms(1) == [1, log(n) ** 2 / 2]
    with pytest.raises(UndecidedError, match="exponent"):
        Model.load("clique", subs={"size": "n^x"}).limit(degree=1)


def test_an_uncapped_limit_is_not_guessed():
    model = Model.load("sparse-pca", subs={"rho": "1/4", "lambda": "9/10"})
    assert model.snr() < 1
    with pytest.raises(UndecidedError, match="two equally likely labels"):
        model.limit()
    large = Model.load("sparse-pca", subs={"rho": "1/4", "lambda": "9/10", "n": 200})
    assert R(large.squared_norm_digits(3)) > 10**100


@pytest.mark.parametrize("k", [2, 3, 7])
def test_kesten_stigum(k):
    assert (
        simplify(Model.load("sbm", subs={"k": k}).snr() - (a - b) ** 2 / (k * (a + (k - 1) * b)))
        == 0
    )


def test_entrywise_thresholds():
    model = Model.load("wigner", family="sech")
    found = [model.snr(entrywise_degree=D) / lamda**2 for D in range(5)]
    assert found == [0, 1, 1, R(10, 9), R(10, 9)]
    assert model.threshold().solutions == (2 * sqrt(2) / pi,)
    assert Model.load("wigner", family="sech", subs={"r": 2}).snr() == lamda**2 * (
        pi**2 / 8 - log(2)
    )
    alpha = Symbol("alpha")
    gamma = Model.load("wigner", family="gamma", subs={"mu": alpha}).snr()
    assert gamma.args == ((lamda**2 / (alpha - 2), alpha > 2), (oo, True))
    assert Model.load("wigner", family="poisson", subs={"mu": 1}).snr() is oo


@pytest.mark.parametrize(("r", "mu"), [(2, 0), (5, 0), (1, 2), (R(5, 2), 1)])
def test_fisher_information_against_quadrature(r, mu):
    shape, tilt = float(r), mpmath.atan(float(R(mu) / r))

    def density(y):
        return mpmath.exp(tilt * y) * abs(mpmath.gamma((shape + 1j * y) / 2)) ** 2

    def weighted(y):
        return (tilt - mpmath.digamma((shape + 1j * y) / 2).imag) ** 2 * density(y)

    cuts = [-40, -4, 0, 4, 20, 90]
    expected = mpmath.quad(weighted, cuts, maxdegree=4) / mpmath.quad(density, cuts, maxdegree=4)
    found = Model.load("wigner", family="sech", subs={"r": r, "mu": mu, "lambda": 1}).snr()
    assert abs(found.n(10) - expected) < 1e-7


def test_threshold_of_a_kernel_with_irrational_eigenvalues():
    signal = (
        "(s1 s2 + (s1^2 - 2)(s2^2 - 2) + (s1^3 s2^3)/9 + (s1 (s2^2 - 2) + s2 (s1^2 - 2)))/sqrt(n)"
    )
    prior = {"vertices": "n", "arity": 2, "labels": "-2..2", "signal": signal}
    labels = range(-2, 3)
    model = Model(Gaussian(1), "kin", 0, prior)
    kernel = [
        [float(model.prior.spike([s + 2, t + 2]).subs(n, 1)) / 5 for t in labels] for s in labels
    ]
    expected = max(x**2 for x in mpmath.eigsy(mpmath.matrix(kernel))[0])
    assert abs(model.snr().n() - expected) < 1e-9


def test_balanced_counts_have_the_same_threshold():
    prior = {"vertices": "2m", "arity": 2, "labels": [-1, 1], "counts": ["m", "m"]}
    assert (
        Model(Gaussian(1), "kin", 0, prior | {"signal": "lambda s1 s2/sqrt(2m)"}).snr() == lamda**2
    )


@pytest.mark.parametrize("bias", ["n^(-3/4)", "(s1 + s2) n^(-2/3)", "1/sqrt(n)"])
def test_a_kernel_whose_mean_vanishes_slowly_has_no_snr(bias):
    prior = {
        "vertices": "n",
        "arity": 2,
        "labels": [-1, 1],
        "signal": f"s1 s2/(2 sqrt(n)) + {bias}",
    }
    model = Model(Gaussian(1), "kin", 0, prior)
    assert model.limit(degree=2) is oo
    with pytest.raises(UndecidedError, match="mean"):
        model.snr()


@pytest.mark.parametrize(
    ("name", "subs"), [("wigner", {}), ("sbm", {"k": 4}), ("clique", {"n": 10**9})]
)
def test_what_cannot_fit_is_refused_with_a_degree_that_would(name, subs):
    with pytest.raises(TooLargeError, match=r"degree \d+ would fit"):
        Model.load(name, subs=subs).squared_norm(degree=100_000)


def pairs(family, spiking, mu, signal, labels=(-1, 1), **subs):
    prior = {"vertices": "n", "arity": 2, "labels": labels, "signal": signal}
    return Model(family, spiking, mu, prior, subs=subs)


@pytest.mark.parametrize(("alpha", "diverges"), [(3, True), (4, True), (6, False)])
def test_gamma_noise_of_small_shape_diverges_below_snr_1(cli, alpha, diverges):
    model = Model.load("wigner", family=Gamma(alpha), subs={"mu": alpha, "lambda": "9/10"})
    found = model.threshold()
    assert found.snr == R(81, 100) / (alpha - 2)
    assert found.needs_entrywise_degree == diverges
    assert not model.threshold(entrywise_degree=3).needs_entrywise_degree
    low, high = (model.limit(entrywise_degree=D).n() for D in (50, 200))
    assert bool(high > 1.5 * low) == diverges
    text = cli(*f"threshold wigner --family gamma --set mu=1 --set alpha={alpha}".split()).output
    assert ("exactly if snr < 1" in text) != diverges


def test_a_mean_shift_in_noise_of_infinite_information_has_no_snr():
    model = pairs(Poisson(), "additive", 1, "1/n")
    # The parts tend to the coefficients of exp(sum (d - 1)! u^d/(2 d)), whose sum is infinite.
    assert model.leading_terms(3) == [1, R(1, 2), R(3, 8), R(23, 48)]
    with pytest.raises(UndecidedError, match="infinite Fisher information"):
        model.snr()
    assert model.snr(entrywise_degree=2) == pairs(Poisson(), "additive", 1, "s1 s2/n").snr() == 0


def test_threshold_of_a_kernel_with_two_eigenvalues():
    signal = "(a s1 s2 + b (3 delta(s1, 0) - 1)(3 delta(s2, 0) - 1))/sqrt(n)"  # 2a/3 and 2b
    below, above = (
        pairs(Gaussian(1), "kin", 0, signal, (-1, 0, 1), b=value).threshold()
        for value in ("1/4", 1)
    )
    assert (below.symbol, below.solutions) == (a, (R(3, 2),))
    assert (above.solutions, above.limit) == ((), None)


@pytest.mark.parametrize(
    ("name", "family", "subs"),
    [
        ("sbm", None, {"a": "n^2"}),
        ("sbm", None, {"a": "5 - log(n)"}),
        ("sbm", "gamma", {"a": "5 - log(n)", "b": 30}),
        ("clique", None, {"size": "2n - 10"}),
        ("sparse-pca", None, {"rho": "log(n)"}),
    ],
)
def test_what_is_no_model_for_large_n_has_no_limit(name, family, subs):
    model = Model.load(name, family=family, subs=subs)
    for ask in (lambda: model.limit(degree=3), model.snr):
        with pytest.raises(SymnefError, match="for large n"):
            ask()


def test_a_signal_that_oscillates_has_no_limit():
    model = Model.load("wigner", subs={"lambda": "1 + sin(n)/2"})
    for ask in (lambda: model.limit(degree=2), model.snr):
        with pytest.raises(UndecidedError, match="sin"):
            ask()
