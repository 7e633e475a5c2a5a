"""Expectations of non-polynomials, against sums and quadrature in mpmath."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from mpmath import fp as mp

from symnef import Gamma, SymnefError, check, exact_value, recheck
from symnef.families.expectation_nodes import expectation

SHAPES = {
    "gaussian": "sigma2",
    "poisson": None,
    "gamma": "alpha",
    "binomial": "m",
    "negative-binomial": "m",
    "sech": "r",
}
COUNTING = ("poisson", "binomial", "negative-binomial")


def weight(family, shape, mu, y):
    if family == "gaussian":
        return mp.npdf(y, mu, mp.sqrt(shape))
    if family == "gamma":
        return (shape / mu) ** shape * y ** (shape - 1) * mp.exp(-shape * y / mu) / mp.gamma(shape)
    if family == "sech":
        tilt = mp.exp(y * mp.atan(mu / shape)) * (1 + (mu / shape) ** 2) ** (-shape / 2)
        modulus = abs(mp.gamma(mp.mpc(shape, y) / 2)) ** 2
        return tilt * 2 ** (shape - 2) * modulus / (mp.pi * mp.gamma(shape))
    if family == "poisson":
        return mp.exp(-mu) * mu**y / mp.factorial(y)
    if family == "binomial":
        return mp.binomial(shape, y) * (mu / shape) ** y * (1 - mu / shape) ** (shape - y)
    odds = mu / (shape + mu)
    return mp.binomial(y + shape - 1, y) * odds**y * (1 - odds) ** shape


def mean(family, shape, mu, g, corner=0):
    def weighted(y):
        return g(y) * weight(family, shape, mu, y)

    if family in COUNTING:
        return mp.fsum(map(weighted, range(int(shape) + 1 if family == "binomial" else 130)))
    if family == "gamma":
        return mp.quad(weighted, [0, 2, 12, 60])
    end = 30 if family == "gaussian" else 80
    return mp.quad(weighted, [-end, -8, corner, 8, end])


def ratio(family, shape, mu, t):
    return lambda y: weight(family, shape, mu + t, y) / weight(family, shape, mu, y)


# Each is the text, the same in mpmath, and the families that have it.
ALL = tuple(SHAPES)
BODIES = [
    ("exp(t*y + 1)*(y^2 - 3)", lambda y, t, **_: mp.exp(t * y + 1) * (y**2 - 3), ALL),
    ("(1 + t)^(1 - y)*y", lambda y, t, **_: (1 + t) ** (1 - y) * y, ALL),
    ("cosh(t*y)*sinh(t*y - 1)", lambda y, t, **_: mp.cosh(t * y) * mp.sinh(t * y - 1), ALL),
    ("y*sin(y/2 + t)*exp(t*y)", lambda y, t, **_: y * mp.sin(y / 2 + t) * mp.exp(t * y), ALL),
    ("y^2*cos(t*y - 1)", lambda y, t, **_: y**2 * mp.cos(t * y - 1), ALL),
    (
        "(cos(t*y) + sin(y/3))^2*sin(y/4)",
        lambda y, t, **_: (mp.cos(t * y) + mp.sin(y / 3)) ** 2 * mp.sin(y / 4),
        ALL,
    ),
    (
        "y*sum(exp(j*t*y)/j, j, 1, 2)",
        lambda y, t, **_: y * (mp.exp(t * y) + mp.exp(2 * t * y) / 2),
        ALL,
    ),
    ("y*(density(y, mu + t)/density(y))^2", lambda y, L, **_: y * L(y) ** 2, ALL),
    ("sqrt(density(y, mu + t)/density(y))", lambda y, L, **_: mp.sqrt(L(y)), ALL),
    ("log(density(y, mu + t)/density(y))^2", lambda y, L, **_: mp.log(L(y)) ** 2, ALL),
    ("(t - 1)^y*y*cos(y)", lambda y, t, **_: (t - 1) ** y * y * mp.cos(y), COUNTING),
    (
        "(delta(y, 2) + delta(1 - y, 0) + delta(y, -1) + delta(y, 1/2))*t^y*(y + 1)*sin(y)",
        lambda y, t, **_: (y in (1, 2)) * t**y * (y + 1) * mp.sin(y),
        COUNTING,
    ),
    ("|y - t|/(y + 1)!", lambda y, t, **_: abs(y - t) / mp.factorial(y + 1), ["binomial"]),
    (
        "y^(t - 1)*(y^2 + y)*exp(t*y)*cos(y/4)",
        lambda y, t, **_: y**t * (y + 1) * mp.exp(t * y) * mp.cos(y / 4),
        ["gamma"],
    ),
    ("sqrt(|2y|)*(y - t)^2", lambda y, t, **_: mp.sqrt(2 * y) * (y - t) ** 2, ["gamma"]),
    (
        "exp(t*y^2/4 - y)*y^2*cos(y)",
        lambda y, t, **_: mp.exp(t * y**2 / 4 - y) * y**2 * mp.cos(y),
        ["gaussian"],
    ),
    (
        "|2mu - 2y|^(1 + t)*y^2",
        lambda y, t, mu, **_: abs(2 * mu - 2 * y) ** (1 + t) * y**2,
        ["gaussian"],
    ),
    (
        "|y - mu|^3*y*exp(t*y) + min(y, mu)",
        lambda y, t, mu, **_: abs(y - mu) ** 3 * y * mp.exp(t * y) + min(y, mu),
        ["gaussian"],
    ),
]


def fractions(*texts):
    return st.sampled_from([*map(Fraction, texts)])


@pytest.mark.parametrize(
    ("family", "text", "g"), [(family, text, g) for text, g, own in BODIES for family in own]
)
@settings(max_examples=2, phases=[Phase.generate])
@given(st.integers(2, 3), fractions("2/3", "1/2", "5/4"), fractions("1/7", "-1/5", "-1/9"))
def test_against_mpmath(family, text, g, shape, mu, t):
    subs = {"mu": str(mu)} | ({SHAPES[family]: shape} if SHAPES[family] else {})
    found = exact_value(f"E[{text}]", family, subs=subs | {"t": str(t)})
    assert not found.has(expectation)
    shape, mu, t = mp.mpf(shape), mp.mpf(float(mu)), mp.mpf(float(t))
    L = ratio(family, shape, mu, t)
    wanted = mean(family, shape, mu, lambda y: g(y, t=t, mu=mu, L=L), mu)
    assert float(found) == pytest.approx(float(wanted), rel=1e-7, abs=1e-10)


@pytest.mark.parametrize("family", ["poisson", "negative-binomial", "sech"])
@pytest.mark.parametrize(("degree", "wave"), [(7, "sin"), (8, "cos"), (14, "cos")])
def test_a_long_polynomial_beside_a_wave(family, degree, wave):
    subs = {"mu": "1/2"} | ({SHAPES[family]: 3} if SHAPES[family] else {})
    found = exact_value(f"E[(y^{degree} + y)*{wave}(y/3)]", family, subs=subs)
    g = getattr(mp, wave)
    wanted = mean(family, mp.mpf(3), mp.mpf(0.5), lambda y: (y**degree + y) * g(y / 3))
    assert float(found) == pytest.approx(float(wanted), rel=1e-7)


@pytest.mark.parametrize("family", ["negative-binomial", "sech"])
@pytest.mark.parametrize(("sign", "verdict"), [("-", "proved"), ("", "refuted")])
def test_a_factor_y_beside_a_wave_is_a_derivative(family, sign, verdict):
    assert result(family, f"E[y*sin(t*y)] = {sign}diff(E[cos(t*y)], t)").verdict == verdict


@pytest.mark.parametrize("wave", ["sin", "cos"])
@pytest.mark.parametrize("family", [family for family in SHAPES if family != "binomial"])
def test_a_bound_on_the_wrong_side_of_a_wave_is_refuted(family, wave):
    subs = {"mu": "1/2"} | ({SHAPES[family]: 3} if SHAPES[family] else {})
    g = getattr(mp, wave)
    wanted = mean(family, mp.mpf(3), mp.mpf(0.5), lambda y: (y**4 + y) * g(y / 3))
    bounds = (Fraction(wanted + side * abs(wanted) / 10**5) for side in (1, -1))
    claims = [f"E[(y^4 + y)*{wave}(y/3)] < {bound}" for bound in bounds]
    assert [str(x.verdict) for x in check(claims, family, subs=subs)] == ["proved", "refuted"]


def test_a_binomial_with_many_trials_is_tilted():
    found = exact_value("E[y^2*(-1/2)^y]", "binomial", subs={"m": 40, "mu": 3})
    wanted = mean("binomial", mp.mpf(40), mp.mpf(3), lambda y: y**2 * (-0.5) ** y)
    assert float(found) == pytest.approx(float(wanted))


def test_an_affine_image():
    found = exact_value("E[y*exp(y)]", Gamma(2).affine(-2, 1), subs={"mu": -5})
    wanted = mean("gamma", mp.mpf(2), mp.mpf(3), lambda x: (1 - 2 * x) * mp.exp(1 - 2 * x))
    assert float(found) == pytest.approx(float(wanted))


def test_copies():
    found = exact_value("E[y_1*2^(y_1 - y_2)*cos(y_2)]", "poisson", subs={"mu": 1})
    first = mean("poisson", 1, mp.mpf(1), lambda y: y * 2**y)
    second = mean("poisson", 1, mp.mpf(1), lambda y: mp.cos(y) / 2**y)
    assert float(found) == pytest.approx(float(first * second))


@pytest.mark.parametrize(
    ("family", "text", "g"),
    [
        ("gaussian", "tanh(y)^2", lambda y: mp.tanh(y) ** 2),
        ("gamma", "log(y)", mp.log),
        ("poisson", "sqrt(y)/(y + 1)", lambda y: mp.sqrt(y) / (y + 1)),
    ],
)
def test_the_rest_are_numbers(family, text, g):
    subs = {"mu": 1} | ({SHAPES[family]: 2} if SHAPES[family] else {})
    wanted = mean(family, mp.mpf(2), mp.mpf(1), g)
    assert float(exact_value(f"E[{text}]", family, subs=subs)) == pytest.approx(float(wanted))
    near = Fraction(int(mp.floor(wanted * 1000)), 1000)
    claims = [f"E[{text}] {sign} {near}" for sign in "><="]
    verdicts = [str(result.verdict) for result in check(claims, family, subs=subs)]
    assert verdicts == ["proved", "refuted", "refuted"]


def result(law, statement):
    family, *values = law.split()
    (found,) = check(statement, family, subs=dict(value.split("=") for value in values))
    return found


STANDARD, EXPONENTIAL = "gaussian mu=0 sigma2=1", "gamma alpha=1 mu=1"


@pytest.mark.parametrize(
    ("law", "statement"),
    [
        *((family, "E[(density(y, x)/density(y))^2] = f(z(x)^2)") for family in SHAPES),
        ("poisson", "E[t^y*p(k, y)] = exp(mu*(t - 1))*(mu*(t - 1))^k"),
        ("poisson", "E[delta(y, k)] = exp(-mu)*mu^k/k!"),
        ("poisson", "E[log(density(y)/density(y, x))] = mu*log(mu/x) + x - mu"),
        ("gamma", "E[1/y] = alpha/(mu*(alpha - 1)) for alpha > 1"),
        ("binomial", "E[(y^2 - 1)/(y + 1)] = mu - 1"),
        ("binomial", "E[(-1)^y] = (1 - 2*mu/m)^m"),
        ("binomial m=4 mu=2", "E[|y - mu|] = 3/4"),
        ("sech r=1 mu=0", "E[cos(t*y)] = 1/cosh(t)"),
        (STANDARD, "E[exp(t*y_1*y_2)] = 1/sqrt(1 - t^2) for -1 < t < 1"),
        (STANDARD, "E[|y|^k] = 2^(k/2)*Gamma((k + 1)/2)/sqrt(pi)"),
        (EXPONENTIAL, "E[cosh(2y) - sinh(2y)] = 1/3"),
        (EXPONENTIAL, "E[(y^2 + y^3)/y^2] = 2"),
    ],
)
def test_proved_everywhere_and_not_when_doubled(law, statement):
    found = result(law, statement)
    assert (str(found.verdict), found.detail) == ("proved", "")
    assert str(result(law, "2*" + statement).verdict) == "refuted"


def test_a_tilt_that_would_divide_by_zero():
    found = result("binomial m=4 mu=2", "E[(-1)^y*p(k, y)] = 3/2*delta(k, 4)")
    assert str(found.verdict) in ("proved", "verified")
    assert "not checked" not in found.detail


@pytest.mark.parametrize(
    ("law", "statement"),
    [
        (EXPONENTIAL, "E[exp(t*y)] = 1/(1 - t) for t > 1"),
        (EXPONENTIAL, "E[exp(t*y)] < 0 for t > 1"),
        (EXPONENTIAL, "E[y^s] = Gamma(s + 1) for s < -1"),
        ("sech r=1 mu=0", "E[exp(t*y)] = 1/cos(t) for 2 < t < 7"),
        ("sech r=1 mu=1", "E[exp(t*y)] = 1/(cos(t) - sin(t)) for 1 < t < 7"),
        ("geometric mu=1", "E[t^y] = 1/(2 - t) for t < -2"),
        (STANDARD, "E[exp(s*y^2/2)]^2 = 1/(1 - s) for s >= 1"),
        (STANDARD, "E[1/y] = 0"),
        (STANDARD, "E[exp(y^4)] = E[exp(y^4)]"),
    ],
)
def test_what_diverges_throughout_does_not_pass(law, statement):
    assert str(result(law, statement).verdict) == "undecided"


@pytest.mark.parametrize(
    ("family", "subs", "text"),
    [
        ("exponential", {"mu": 1}, "E[exp(y)]"),
        ("exponential", {"mu": 1}, "E[exp(2y)] - E[exp(2y)]"),
        ("exponential", {"mu": 1}, "coeff(E[exp((t + 2)*y)], t, 1)"),
        ("exponential", {"mu": 1}, "E[exp(2*y_1 - y_2)]"),
        ("exponential", {"mu": 1}, "E[y^(-3/2)]"),
        ("geometric", {"mu": 1}, "E[(-2)^y]"),
        ("sech", {"mu": 1, "r": 1}, "E[exp(6*y)]"),
        ("gaussian", {"mu": 0, "sigma2": 1}, "E[|y|^(-3/2)]"),
    ],
)
def test_an_infinite_expectation_has_no_value(family, subs, text):
    with pytest.raises(SymnefError, match="does not converge"):
        exact_value(text, family, subs=subs)


@pytest.mark.parametrize("text", ["E[(1 - exp(-y))/y]", "E[sum((-1)^j*exp(-j*y), j, 0, 1)/y]"])
def test_poles_that_cancel_are_not_said_to_diverge(text):
    with pytest.raises(SymnefError, match="no closed form"):  # both are log(2)
        exact_value(text, "exponential", subs={"mu": 1})


def test_a_sine_cancels_a_pole():
    found = exact_value("E[sin(y)/y]", "exponential", subs={"mu": 1})
    assert float(found) == pytest.approx(mp.pi / 4)


@pytest.mark.parametrize(
    "statement",
    [
        "k + sum(E[exp(-k*y^2)]/2^k, k, 0, oo) = 2",
        "k + integrate(E[exp(-k*y^2)]*exp(-k), k, 0, oo) = 1",
    ],
)
def test_a_value_that_is_set_stays_out_of_an_infinite_sum_or_an_integral(statement):
    (result,) = check(statement, "poisson", subs={"mu": 1, "k": 0})
    assert result.verdict == "undecided"


@pytest.mark.parametrize("n", [1, 40])
def test_a_tilt_whose_weights_add_up_to_zero_has_a_value(n):
    expected = sum((-1) ** y * y**n * sympy.binomial(40, y) for y in range(41)) / 2**40
    assert exact_value(f"E[(-1)^y*y^{n}]", "binomial", subs={"m": 40, "mu": 20}) == expected


@pytest.mark.parametrize(
    ("family", "subs", "text", "expected"),
    [
        ("exponential", {"mu": 3}, "E[b*exp(2*y) + y]", 3),
        ("exponential", {"mu": 3}, "E[b/y + y]", 3),
        ("gaussian", {"mu": 0, "sigma2": 1}, "E[abs(b*y - 2)]", 2),
        ("gaussian", {"mu": 0, "sigma2": 1}, "E[max(b*y, 5)]", 5),
    ],
)
def test_a_coefficient_that_is_set_to_zero_takes_its_term_away(family, subs, text, expected):
    assert exact_value(text, family, subs={**subs, "b": 0}) == expected


def test_a_value_has_its_range():
    found = exact_value("E[exp(t*y)]", "exponential", subs={"mu": 1})
    (t,) = found.free_symbols
    assert [found.subs(t, x) for x in (-1, 2)] == [sympy.S.Half, sympy.nan]


@pytest.mark.parametrize(
    ("law", "statement", "verdict", "where"),
    [
        (EXPONENTIAL, "E[exp(t*y)] = 1/(1 - t) for t > 0", "undecided", "1 - t > 0"),
        (EXPONENTIAL, "E[exp(k*t*y)] = 1/(1 - k*t)", "proved", "-k*t + 1 > 0"),
        (EXPONENTIAL, "0*E[exp(k*y/20)] = 0", "verified", "not checked at k = 20"),
        (EXPONENTIAL, "0*E[sum(exp(j*y/20), j, 0, k)] = 0", "verified", "1 - j/20 > 0"),
        ("gamma alpha=20 mu=20", "E[y^(-k)] = 1/ff(19, k)", "verified", "20 - k > 0"),
        ("sech r=1 mu=0", "E[exp(k*y/10)] = 1/cos(k/10)", "verified", "-k/10 + pi/2 > 0"),
    ],
)
def test_the_detail_says_where_it_is_finite(law, statement, verdict, where):
    found = result(law, statement)
    assert str(found.verdict) == verdict
    assert where in found.detail


def test_recheck_names_the_step_on_trust(tmp_path):
    report = check("E[exp(t*y)] = 1/(1 - t) for t < 1", "exponential", subs={"mu": 1})
    report.save_certificates(path := tmp_path / "proofs.json")
    (found,) = recheck(path)
    assert str(found.verdict) == "accepted"
    assert 'on trust: trusted("E[exp(t*y)], where 1 - mu*t > 0' in found.detail


def test_pieces_cancel_at_the_values_that_are_set():
    assert exact_value("E[exp(t*y) - exp(2*y)]", "exponential", subs={"mu": 1, "t": 2}) == 0


@pytest.mark.parametrize(("body", "value"), [("(-2)^y/(-2)^y", 1), ("(-2)^y - (-2)^y", 0)])
def test_what_cancels_must_be_defined_on_the_support(body, value):
    assert exact_value(f"E[{body}]", "poisson") == value
    with pytest.raises(SymnefError, match="undefined"):
        exact_value(f"E[{body}]", "gaussian")


@pytest.mark.parametrize(
    ("family", "edge"),
    [("sech", mp.pi / 2 - mp.atan(3 / 2)), ("gamma", 2 / 3), ("negative-binomial", mp.log(5 / 3))],
)
def test_psi_carries_its_range(family, edge):
    ((_, holds),) = exact_value("psi(t)", family, subs={SHAPES[family]: 2, "mu": 3}).args
    (t,) = holds.free_symbols
    assert [bool(holds.subs(t, x)) for x in (edge - 0.01, edge + 0.01, 7)] == [True, False, False]


def test_a_root_that_cancels_must_still_be_real_on_the_support():
    text, subs = "E[sqrt({})^2/(1 + y^2)]", {"mu": 1, "sigma2": 1}
    mean = mp.quad(lambda y: (y**4 + 1) / (1 + y**2) * mp.npdf(y, 1), [-40, 0, 1, 40])
    found = exact_value(text.format("y^4 + 1"), "gaussian", subs=subs)
    assert float(found) == pytest.approx(float(mean))
    with pytest.raises(SymnefError, match="may be undefined at a value"):
        exact_value(text.format("y"), "gaussian", subs=subs)
