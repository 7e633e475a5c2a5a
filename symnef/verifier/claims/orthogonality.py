"""Section 3.1: the orthogonal polynomials, and their expectations under a kin spike."""

from math import factorial

from symnef.exact.jets import Jet
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.exact.series import expand
from symnef.families.frames import equation
from symnef.functions.sequences import a_hat_sequence
from symnef.language.settings import Setting
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.claim import Claim
from symnef.verifier.comparison import Workbench, difference, fresh
from symnef.verifier.generic_families import quadratic_only
from symnef.verifier.recurrences_in_use import P_IN_USE
from symnef.verifier.row_expectations import expectations
from symnef.verifier.stating import Assertion

# Normalising divides both sides by a square root. The sympy members that do so are compared with
# the checked rows up to this degree.
_NORMALISED_DEGREE = 2


def rodrigues(setting: Setting, order: int) -> Outcome:
    """Since d/dmu log L = (y - mu)/V, (25) says p_(k+1) = (y - mu - k V') p_k + V d/dmu p_k."""
    bench = Workbench(setting, order, held=16)
    frame = bench.frame
    W, zero = frame.local_variance, frame.y * 0
    taylor = [Jet(W[j], W.derivative()[j]) for j in range(max(len(W), 1))]
    P, Q = equation("p", Jet(frame.y, zero), Jet(frame.mean, frame.field.one), taylor)
    moving = expand(P, Q, Jet(zero + 1, zero))
    expected = zero + 1
    for k, row, jet in zip(bench.degrees("rodrigues"), bench.rows("p"), moving, strict=False):
        if found := bench.monic(k, row) or bench.compare_rows(k, row, expected, "p"):
            return found
        expected = row * (frame.y - frame.mean - W[1] * k) + jet.slope * W[0]
    return Outcome(Verdict.VERIFIED)


def orthogonality(setting: Setting, order: int) -> Outcome:
    """Multiplying by y acts on E_(mu+h)[p_k] as V d/dh, plus terms that keep the power of h.

    So if h^l divides it, p_k is orthogonal to all lower powers of y, and E[p_k y^l] is l! V^l times
    its coefficient of h^l.
    """
    bench = Workbench(setting, order, held=12)
    frame = bench.frame
    V, weight = frame.local_variance[0], frame.field.one
    rows = expectations(frame, bench.rows("p"))
    steps = zip(bench.degrees("orthogonality"), rows, frame.squared_norms(), strict=False)
    for k, (row, expectation), norm in steps:
        if found := bench.monic(k, row):
            return found
        for l in range(k if expectation.truncate(k) else 0):
            inner_product = expectation[l] * V**l * factorial(l)
            if found := bench.compare({"k": k, "l": l}, inner_product, 0):
                return found
        found = bench.compare({"k": k, "l": k}, expectation[k] * weight, norm)
        if found := found or _normalised(bench, k, row, expectation[k] * weight):
            return found
        weight = weight * V * (k + 1)
    return Outcome(Verdict.VERIFIED, _note(setting))


def _normalised(bench: Workbench, k: int, row: Polynomial, norm: Scalar) -> Outcome | None:
    """(27), squared: the p-hat_k that users get is p_k over its norm."""
    setting = bench.setting
    if k > _NORMALISED_DEGREE or not norm or not setting.family.is_quadratic:
        return None
    y = fresh("y", setting)
    left = setting.family.p_hat(k, y, setting.mean) ** 2 * bench.value(norm)
    return difference(setting, {"k": k}, left, bench.at_y(row, y) ** 2, "(27), squared")


def _note(setting: Setting) -> str:
    v2 = setting.family.v2_at(setting.mean)
    if setting.family.is_quadratic and v2.is_Rational and v2 < 0:
        return f"past degree {-1 / v2} the norm is 0, and p-hat_k does not exist"
    return ""


def kin_expectation(setting: Setting, order: int) -> Outcome:
    bench = Workbench(setting, order, held=12)
    frame, x = bench.frame, fresh("x", setting)
    rows, a_hats = expectations(frame, bench.rows("p")), a_hat_sequence(frame.local_variance[2])
    steps = zip(bench.degrees("kin-expectation"), rows, a_hats, frame.squared_norms(), strict=False)
    weight = frame.field.one
    for k, (row, expectation), a_hat, norm in steps:
        right = frame.field.polynomial([a_hat]).left_shift(k)
        if expectation != right:
            h = x - setting.mean
            sides = bench.at(expectation, h), bench.at(right, h)
            if found := difference(setting, {"k": k}, *sides, means=[x]):
                return found
        # Corollary 3.4, squared and cleared of denominators: weight is k! V^k.
        found = bench.compare({"k": k}, expectation[k] ** 2 * weight, a_hat * norm, "Corollary 3.4")
        if found := found or _normalised(bench, k, row, norm):
            return found
        weight = weight * frame.local_variance[0] * (k + 1)
    return Outcome(Verdict.VERIFIED, _note(setting))


_NORMALISING = Assertion("p_hat(k, y) = p(k, y)/sqrt(a(k) V(mu)^k)", families=quadratic_only)

CLAIMS = (
    Claim(
        name="rodrigues",
        statement="p_k is V^k/L times the k-th derivative of L in mu",
        typeset=r"For each $k$, $p_k = \frac{V^k}{L} \frac{\partial^k L}{\partial \mu^k}$",
        assertions=(
            Assertion(
                "p(k + 1, y) = (y - mu - k diff(V(mu), mu)) p(k, y) + V(mu) diff(p(k, y), mu)"
            ),
            P_IN_USE,
        ),
        conclusion=(
            r"Since $p_0 = 1$ and $d/dmu log L = (y - mu)/V @ \frac{\partial}{\partial \mu} \log L"
            r" = (y - \mu)/V$, that is (25)."
        ),
        source="Proposition 3.2, (25)",
        section="3.1.1",
        check=rodrigues,
        rescales=True,
    ),
    Claim(
        name="orthogonality",
        aliases=("prop-3.2",),
        statement="E[p_k p_l] = delta(k, l) a_k(v2) V^k, so the p-hat_k are orthonormal",
        typeset=(
            r"We have $\mathbb{E}[p_k p_l] = \delta_{k,l}\, a_k(v_2) V^k$, so the $\hat{p}_k$ are "
            r"orthonormal"
        ),
        assertions=(
            Assertion("E[p(k, y) p(l, y)] = delta(k, l) a(k) V(mu)^k"),
            _NORMALISING,
            P_IN_USE,
        ),
        source="Proposition 3.2, (26) and (27)",
        section="3.1.2",
        check=orthogonality,
        rescales=True,
    ),
    Claim(
        name="kin-expectation",
        aliases=("prop-3.3", "cor-3.4"),
        statement="at the mean x, E[p_k] = a-hat_k(v2) (x - mu)^k "
        "and E[p-hat_k] = sqrt(a-hat_k(v2)/k!) z(x)^k",
        typeset=(
            r"At the mean $x$, $\mathbb{E}[p_k] = \hat{a}_k(v_2) (x - \mu)^k$ and "
            r"$\mathbb{E}[\hat{p}_k] = \sqrt{\hat{a}_k(v_2)/k!}\, z(x)^k$"
        ),
        assertions=(
            Assertion("E[p(k, y), x] = a_hat(k) (x - mu)^k"),
            Assertion("E[p_hat(k, y), x]^2 = a_hat(k) z(x)^(2k)/k!", families=quadratic_only),
            _NORMALISING,
            P_IN_USE,
        ),
        conclusion=(
            r"$p-hat_k @ \hat{p}_k$ is a positive multiple of $p_k$, so (28) gives the sign of the"
            r" root."
        ),
        source="Proposition 3.3, Corollary 3.4",
        section="3.1.3",
        check=kin_expectation,
        rescales=True,
    ),
)
