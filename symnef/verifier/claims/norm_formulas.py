"""Proposition 1.9, Lemmas 3.9 and 3.10, and Theorems 3.11, 2.3 and 2.4, on named small models."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import factorial, prod
from typing import cast

from sympy import Abs, Add, Dummy, Expr, Mul, Rational, S, Symbol, exp, sqrt

from symnef.exact.fields import Field
from symnef.exact.logarithms import exponential, logarithm
from symnef.exact.operands import substituted
from symnef.exact.polynomial_parts import split
from symnef.exact.polynomials import Scalar
from symnef.exact.powers import replaced
from symnef.exact.signs import sign
from symnef.families.basic import (
    Binomial,
    Gamma,
    Gaussian,
    HyperbolicSecant,
    NegativeBinomial,
    Poisson,
)
from symnef.lowdegree.finite import finite_case
from symnef.lowdegree.model import Model
from symnef.models.priors import Atoms
from symnef.runtime.errors import UndecidedError
from symnef.verdicts.outcomes import Outcome
from symnef.verifier.claim import Claim
from symnef.verifier.claims.small_models import (
    STEPS,
    WEIGHTS,
    ByMoments,
    Example,
    Failures,
    on_an_example,
    unequal,
    verdict,
)
from symnef.verifier.results import unordered

_SPIKINGS = ("kin", "additive")
# These claims check cases, so a higher order would cost time and show no more.
_POLYNOMIAL_DEGREE, _NORM_DEGREE = 2, 4
_NO_MODELS = "the language cannot range over models"

# Families and means in the order of v2. Each standard deviation is rational.
_CHANNELS = (
    (Binomial(1), Rational(1, 2)),
    (Binomial(4), S(2)),
    (Gaussian(1), S.Zero),
    (Poisson(), S(4)),
    (Gamma(4), S(2)),
    (HyperbolicSecant(1), S.Zero),
    (NegativeBinomial(Rational(1, 3)), S.One),
)


def _signed_square(number: Expr) -> Expr:
    """It tells numbers apart as they do themselves, and has no square root."""
    ratio, root = number.as_coeff_Mul()  # apart, they are squared much faster
    side = sign(root)
    rest = root * Abs(root, evaluate=False) if side is None else side * root**2
    return ratio * abs(ratio) * rest


def _normal_equations(model: Model, degree: int) -> Failures:
    """g = L^(<=D) has the planted mean of each monomial as its inner product with it."""
    squared_norm, y = model.squared_norm(degree=degree), model.variables
    g = model.likelihood_ratio(degree)
    route = ByMoments(model, degree, g, *y)
    field, value = route.field, route.field.convert(g)
    places, terms = [field.generators.index(variable) for variable in y], []
    for powers, number in value.numerator.terms():
        rest = [0 if place in places else power for place, power in enumerate(powers)]
        c = field.element(field.context.term(number, rest)) / field.element(value.denominator)
        terms.append((c, [int(powers[place]) for place in places]))

    def planted(k: Sequence[int]) -> Scalar:
        return route.planted([field.polynomial([0] * j + [1]) for j in k])

    what = f"{model.spiking} spiking, f = L^(<=D)"
    if (highest := max(sum(l) for _, l in terms)) > degree:
        yield unordered({"D": degree}, highest, degree, f"{what}: its degree against D")
    for k in route.indices():
        inner = sum(
            c * prod(route.null[i + j] for i, j in zip(k, l, strict=True)) for c, l in terms
        )
        sides = field.express(inner), field.express(planted(k))
        at = {"D": degree, "k1": k[0], "k2": k[1]}
        yield unequal(at, *sides, f"{what}: E_Q[f y^k] against E_P[y^k]")
    mean = field.express(sum(c * planted(l) for c, l in terms))
    yield unequal({"D": degree}, mean, squared_norm, f"{what}: E_P f against ||L||^2")
    point = {variable: S(7 + place) for place, variable in enumerate(y)}
    optimal = _signed_square(cast(Expr, model.optimal_polynomial(degree).xreplace(point)))
    scaled = _signed_square(cast(Expr, g.xreplace(point))) / mean
    yield unequal({"D": degree}, optimal, scaled, f"{what}: the optimiser against f/||f||, squared")


@on_an_example
def optimal_polynomial(example: Example, degree: int) -> Outcome:
    """The normal equations make g the projection of L, and Cauchy-Schwarz makes that optimal."""
    failures = (
        x for spiking in _SPIKINGS for x in _normal_equations(example.model(spiking), degree)
    )
    return verdict(failures, f"{example.name}; both spikings, D = {degree}")


@on_an_example
def components(example: Example, degree: int) -> Outcome:
    def failures(model: Model) -> Failures:
        route = ByMoments(model, degree)
        for k in route.indices():
            mean, norm = map(route.field.express, route.projection(k))
            if norm == 0:  # past degree m, a binomial has no p-hat_k
                continue
            sides = _signed_square(model.component(k)), _signed_square(mean) / norm
            detail = f"{model.spiking} spiking: the lemma against Gram-Schmidt, both squared"
            yield unequal({"k1": k[0], "k2": k[1]}, *sides, detail)

    every = (x for spiking in _SPIKINGS for x in failures(example.model(spiking)))
    return verdict(every, f"{example.name}; both spikings, |k| <= {degree}")


def _taylor(term: Expr, x: Symbol, order: int) -> list[Expr]:
    """The Taylor coefficients of a product of powers and exponentials of polynomials in x."""
    logs = [S.Zero] * order
    for factor in Mul.make_args(term.as_independent(x, as_Add=False)[1]):
        base, power = (factor.exp, None) if isinstance(factor, exp) else factor.as_base_exp()
        if (found := split(cast(Expr, base), x, [])) is None:
            raise UndecidedError(f"the norm has the factor {factor}, which could not be expanded")
        field, (first, *rest) = found[0], found[1][()]
        rest = (rest + [field.zero] * order)[:order]
        more = rest if power is None else logarithm([c / first for c in rest])
        logs = [L + field.express(c) * (power or 1) for L, c in zip(logs, more, strict=True)]
    field, start = Field(logs), replaced(term, lambda part: substituted(part, {x: S.Zero}))
    return [start, *(start * field.express(c) for c in exponential(list(map(field.convert, logs))))]


@on_an_example
def full_norm(example: Example, degree: int) -> Outcome:
    """With the spikes stretched by h, the part of degree d is the term in h^(2d) of (38)."""
    h = Dummy("h")
    whole = finite_case(example.model("kin", h).squared_norm())
    series = zip(*(_taylor(term, h, 2 * degree) for term in Add.make_args(whole)), strict=True)
    parts = ByMoments(example.model("kin"), degree).parts()
    failures = (
        unequal({"j": j}, Add(*terms), 0 if j % 2 else parts[j // 2], "the coefficient of h^j")
        for j, terms in enumerate(series)
    )
    return verdict(failures, f"{example.name}; as a series, to degree {degree}")


def _mean_of_f(model: Model, v: Expr, degree: int) -> list[Expr]:
    """E f^(<=D)(r; v) for each D, from the definitions (12) and (39)."""
    mu, prior = model.null_means[0], cast(Atoms, model.prior)
    field = Field([v, mu, V := model.family.variance(mu), *model.spikes])
    v, mu, V = map(field.convert, (v, mu, V))
    offsets = [[field.convert(x) - mu for x in atom] for atom in prior.atoms]
    law = [
        (field.convert(w * other), sum(x * y for x, y in zip(a, b, strict=True)) / V)
        for w, a in zip(WEIGHTS, offsets, strict=True)
        for other, b in zip(WEIGHTS, offsets, strict=True)
    ]
    terms = (
        sum(w * r**d for w, r in law) * prod(1 + v * j for j in range(d)) / factorial(d)
        for d in range(degree + 1)
    )
    return list(map(field.express, accumulate(terms)))


@on_an_example
def overlap_bounds(example: Example, degree: int) -> Outcome:
    model, v = example.model("kin"), example.family.v2
    side, at_v = sign(v), _mean_of_f(model, v, degree)
    upper = _mean_of_f(model, S.Zero, degree) if side == -1 else at_v
    lower = None if side == 1 else at_v

    def failures() -> Failures:
        for D, norm in enumerate(accumulate(ByMoments(model, degree).parts())):
            yield unordered({"D": D}, norm, upper[D], "the squared norm against its upper bound")
            if lower:
                yield unordered({"D": D}, lower[D], norm, "the lower bound against the norm")
        found = model.bounds(degree=degree)
        low, high = cast(tuple[Expr, Expr], (found.lower, found.upper))  # the model is finite
        yield unequal({"D": degree}, high, upper[-1], "the upper bound that is reported")
        if lower:
            yield unequal({"D": degree}, low, lower[-1], "the lower bound that is reported")

    return verdict(
        failures(), f"{example.name}; D <= {degree}" + "; equality, as in (9)" * (side == 0)
    )


def _in_order(models: list[Model], degree: int) -> Failures:
    """Each part grows along the list, and is what the model reports."""
    parts = [ByMoments(model, degree).parts() for model in models]
    for (first, low), (second, high) in pairwise(zip(models, parts, strict=True)):
        detail = f"{first.family} against {second.family}"
        for D, sides in enumerate(zip(accumulate(low), accumulate(high), strict=True)):
            yield unordered({"D": D}, *sides, detail)
    for model, own in zip(models, parts, strict=True):
        found = model.squared_norm(degree=degree)
        yield unequal({"D": degree}, found, Add(*own), f"the norm reported for {model.family}")


def channel_monotonicity(degree: int) -> Outcome:
    models = []
    for family, mu in _CHANNELS:
        atoms = [[mu + sqrt(family.variance(mu)) * z for z in atom] for atom in STEPS]
        models.append(Model(family, "kin", mu, {"atoms": atoms, "weights": WEIGHTS}))
    cases = f"{len(models)} laws of all six families, with one law of the z-scores; D <= {degree}"
    return verdict(_in_order(models, degree), cases)


def equal_means(_order: int) -> Outcome:
    """As printed, the means are the same in each family, and so the z-scores are not."""
    families, prior = (Binomial(1), Binomial(2), Poisson(), Gaussian(1)), {"atoms": [["3/4"]]}
    found = verdict(_in_order([Model(f, "kin", S.Half, prior) for f in families], 1), "D <= 1")
    return Outcome(found.verdict, f"{found.detail}, with mu = 1/2, x = 3/4", found.counterexample)


CLAIMS = (
    Claim(
        name="optimal-polynomial",
        aliases=("prop-1.9",),
        statement="on a small model, L^(<=D)/||L^(<=D)|| has the largest planted mean, "
        "||L^(<=D)||, of all polynomials of degree D and norm 1",
        typeset=(
            r"On a small model, $L^{\le D}/\lVert L^{\le D}\rVert$ has the largest planted mean, "
            r"$\lVert L^{\le D}\rVert$, of all polynomials of degree $D$ and norm 1"
        ),
        source="Proposition 1.9, (8)",
        section="1.2",
        check=optimal_polynomial,
        no_proof=_NO_MODELS,
        last_order=_POLYNOMIAL_DEGREE,
    ),
    Claim(
        name="overlap-bounds",
        aliases=("thm-2.3",),
        statement="on a small model, ||L^(<=D)||^2 <= E f^(<=D)(r; max(v2, 0)), "
        "and >= E f^(<=D)(r; v2) if v2 <= 0",
        typeset=(
            r"On a small model, $\lVert L^{\le D}\rVert^2 \le \mathbb{E} f^{\le D}(r; \max(v_2, "
            r"0))$, and $\lVert L^{\le D}\rVert^2 \ge \mathbb{E} f^{\le D}(r; v_2)$ if $v_2 \le 0$"
        ),
        source="Theorem 2.3, (9), (13), (14)",
        section="2.1",
        check=overlap_bounds,
        no_proof=_NO_MODELS,
        last_order=_NORM_DEGREE,
    ),
    Claim(
        name="channel-monotonicity",
        aliases=("thm-2.4",),
        statement="on small models with one law of the z-scores, ||L^(<=D)||^2 does not fall "
        "as v2 rises",
        typeset=(
            r"On small models with one law of the $z$-scores, $\lVert L^{\le D}\rVert^2$ does not "
            r"fall as $v_2$ rises"
        ),
        source="Theorem 2.4, (15)",
        section="2.2",
        check=channel_monotonicity,
        no_proof=_NO_MODELS,
        last_order=_NORM_DEGREE,
        first_order=2,  # v2 first enters at degree 2
        as_printed=equal_means,
        per_family=False,
    ),
    Claim(
        name="components",
        aliases=("lemma-3.9", "lemma-3.10"),
        statement="on a small model, <L, P-hat_k> is E prod sqrt(a-hat_k/k!) z(x)^k under kin "
        "spiking, and E prod tau-hat_k(x) under additive",
        typeset=(
            r"On a small model, $\langle L, \hat{P}_k\rangle$ is $\mathbb{E} \prod "
            r"\sqrt{\hat{a}_k/k!}\, z(x)^k$ under kin spiking, and $\mathbb{E} \prod "
            r"\hat{\tau}_k(x)$ under additive"
        ),
        source="Lemmas 3.9 and 3.10, (36), (37)",
        section="3.2",
        check=components,
        no_proof=_NO_MODELS,
        last_order=_POLYNOMIAL_DEGREE + 1,
    ),
    Claim(
        name="full-norm",
        aliases=("thm-3.11",),
        statement="on a small model, ||L||^2 = E prod f(z(x) z(x'); v2) under kin spiking, "
        "as a series in the size of the spike",
        typeset=(
            r"On a small model, $\lVert L\rVert^2 = \mathbb{E} \prod f(z(x) z(x'); v_2)$ under kin"
            r" spiking, as a series in the size of the spike"
        ),
        source="Theorem 3.11, (38)",
        section="3.3.1",
        check=full_norm,
        no_proof=_NO_MODELS,
        last_order=_NORM_DEGREE,
    ),
)
