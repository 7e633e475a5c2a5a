"""Every record's formula against the kernel's definition, and against sympy's."""

from dataclasses import replace

import pytest
import sympy
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from symnef import NEF, Gamma, Poisson, SymnefError, check, exact_value
from symnef.definitions.algebra import Undefined, Unsupported
from symnef.definitions.registry import DEFINITIONS, counts
from symnef.evaluation.evaluator import Evaluator
from symnef.exact.meter import Meter
from symnef.kernel import session, table
from symnef.kernel.terms import Scope
from symnef.language.lowering import Lowering
from symnef.language.statements import Typed
from symnef.proving.expressions import expression
from symnef.proving.failures import OutOfReach
from symnef.proving.translation import translated
from symnef.terms.problems import Problem
from symnef.terms.tree import NORMS, number

y, mu = sympy.symbols("y mu")
# The operators take an expression, and are tested as statements.
CALLED = [
    name
    for name, record in DEFINITIONS.items()
    if record.usage and "expr" not in record.usage and name not in NORMS
]
WHOLE = st.sampled_from([3, 4, 2, 5, 1, 0, 6, 7, 9, -1, -2])
REAL = st.sampled_from(["1/3", "5/2", "-2/7", "3", "7", "1", "0", "-1", "-2", "-4", "-1/2"])
FAMILIES = st.sampled_from([Gamma(3), Poisson(), NEF(1 + mu**2 / 2, mu), NEF(mu**3 + mu, mu)])


@st.composite
def arguments(draw, record):
    """As text. Each optional argument is given."""
    found = []
    for place, name in enumerate(record.usage.replace("[", "").replace("]", "").split(", ")):
        if record.takes_list(place):
            entries = draw(st.lists(REAL, max_size=2))
            found.append([str(-abs(draw(WHOLE))), *entries] if place == 0 else entries)
        elif name == "mu":
            found.append(draw(st.sampled_from(["1/3", "2"])))
        else:
            found.append(str(draw(WHOLE if place in counts(record) else REAL)))
    return found


def term_of(name, given, family):
    texts = (f"[{', '.join(x)}]" if isinstance(x, list) else x for x in given)
    typed = Typed.parse(f"{name}({', '.join(texts)})")
    return Lowering()(typed.expression(family).claim.left)


def by_formula(term):
    """None where it is undefined."""
    evaluator = Evaluator(Problem(term, "=", number(0), (), {}, (), (), {}), Meter(1e9))
    try:
        return evaluator.algebra.express(evaluator.value(term, {}))
    except Undefined:
        return None


def by_kernel(term):
    with session.started():
        try:
            return expression(Scope({}).value(translated(term)))
        except (session.Rejected, OutOfReach):
            return None


def by_sympy(record, given):
    """None where sympy has no real value, or keeps another convention."""
    values = sympy.sympify(given)
    if record.sympy is None or any(values[place] < 0 for place in counts(record)):
        return None
    if record.name == "hyper" and {*values[0]} & {*values[1]}:
        return None  # sympy cancels them
    try:
        found = record.sympy(*values).doit().evalf(40)
    except (SymnefError, ValueError, ZeroDivisionError):
        return None
    return found if found.is_Number and found.is_finite else None


def is_near(a, b):
    return abs((a - b).evalf(40)) <= 1e-25 * (1 + abs(a.evalf(40)))


def compare(name):
    """Raises AssertionError at a difference. Gives how many values the kernel confirmed."""
    record, confirmed = DEFINITIONS[name], []

    @settings(max_examples=20, phases=["generate"], report_multiple_bugs=False)
    @given(arguments(record), FAMILIES)
    def run(given, family):
        try:
            term = term_of(name, given, family if record.of_family else None)
            own = by_formula(term)
        except (Unsupported, SymnefError) as error:
            assert record.of_family, error  # such as p_hat above degree 2
            return
        if own is None:
            return
        if (kernels := by_kernel(term)) is not None:
            assert is_near(own, kernels), (given, own, kernels)
            confirmed.append(given)
        if (sympys := by_sympy(record, given)) is not None:
            assert is_near(own, sympys), (given, own, sympys)

    run()
    return len(confirmed)


@pytest.mark.parametrize("name", CALLED)
def test_the_formula_is_the_kernels_function_and_sympys(name):
    assert compare(name) >= 3


@pytest.mark.parametrize("name", ["hermite_e", "hahn", "bernoulli", "rf", "cumulant", "p"])
def test_a_corrupted_formula_is_noticed(name, monkeypatch):
    record = DEFINITIONS[name]

    def wrong(algebra, *given):
        return record.formula(algebra, *given) + int(given[counts(record)[0]] > 2)

    monkeypatch.setitem(DEFINITIONS, name, replace(record, formula=wrong, sympy=None))
    with pytest.raises(AssertionError):
        compare(name)


def test_a_corrupted_sympy_form_is_noticed(monkeypatch):
    monkeypatch.setitem(
        DEFINITIONS, "hermite", replace(DEFINITIONS["hermite"], sympy=sympy.legendre)
    )
    with pytest.raises(AssertionError):
        compare("hermite")


FALSE = "hermite_e(n+1, x) = x*hermite_e(n, x) + n*hermite_e(n-1, x)"


def test_a_corrupted_kernel_is_noticed_and_proves_nothing(monkeypatch):
    monkeypatch.setitem(table.TABLE, "hermite_e", table._polynomial(lambda s, x: x + s))
    with pytest.raises(AssertionError):
        compare("hermite_e")
    assert check(FALSE).results[0].verdict == "refuted"


def test_a_corrupted_formula_proves_nothing(monkeypatch):
    def wrong(algebra, n, x):
        rows = [fmpq(0), fmpq(1)]
        for j in range(n):
            rows.append(x * rows[-1] + j * rows[-2])
        return rows[-1] if n >= 0 else fmpq(0)

    monkeypatch.setitem(DEFINITIONS, "hermite_e", replace(DEFINITIONS["hermite_e"], formula=wrong))
    assert check(FALSE).results[0].verdict == "verified"


@pytest.mark.parametrize("V", [mu, 2 + mu + 3 * mu**2, mu**3 + mu])
def test_p_is_the_derivative_of_the_density_in_the_mean(V):
    ratio = sympy.S.One
    for k in range(5):
        assert sympy.cancel(exact_value(f"p({k}, y)", NEF(V, mu)) - V**k * ratio) == 0
        ratio = sympy.cancel(ratio.diff(mu) + ratio * (y - mu) / V)


@pytest.mark.parametrize("name", [name for name, record in DEFINITIONS.items() if record.usage])
def test_the_latex_form_shows_each_argument(name):
    record = DEFINITIONS[name]
    assert [n for n in range(1, 9) if f"#{n}" in record.latex] == [*range(1, record.least + 1)]


@pytest.mark.parametrize(
    "text",
    [
        *("hermite(7, x)", "legendre(6, x + 1)", "jacobi(4, u, v, x/u)", "laguerre(5, u, x)"),
        *("hermite_e(9, sqrt(2)*x)", "legendre(8, exp(x))", "hermite(10, x^2/3)"),
    ],
)
def test_symbols_as_arguments(text):
    names = {"hermite_e": sympy.hermite_prob, "laguerre": sympy.assoc_laguerre}
    assert sympy.simplify(sympy.expand_func(sympy.sympify(text, names)) - exact_value(text)) == 0
