"""What is written as LaTeX is read back as the same statement."""

import random
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from symnef import SymnefError
from symnef.definitions.registry import DEFINITIONS
from symnef.language.own_functions import OwnFunctions
from symnef.language.statements import Typed
from symnef.render.latex_math import UNBROKEN, Latex
from symnef.typesetting.statements import Stated
from tests.typesetting.meanings import meaning

FUNCTIONS = [record for record in DEFINITIONS.values() if record.usage]
OWN = OwnFunctions([(None, "A(n) = n^2"), (None, "slope(x, n) = x/n"), (None, "H(n) = n")])
LEAVES = [
    "x",
    "y",
    "k",
    "n",
    "mu",
    "lambda",
    "b",
    "N",
    "snr",
    "x_1",
    "pi",
    "e",
    "1",
    "2",
    "13",
    "0.5",
]
SHAPES = [
    *("{} + {}", "{} - {}", "{}*{}", "{}*{}*{}", "{}/{}", "{}/{}*{}", "{}/{}/{}", "-{}", "{}^{}"),
    *("A({})", "slope({}, {})", "H({})"),
]
CONDITIONS = [
    "k >= 1",
    "0 < x < 1",
    "n integer",
    "odd k",
    "b != {}",
    "x, b real",
    "0 < x",
    "b < 1",
    "-n < x",
]


def expression(rng, depth):
    if depth <= 0 or rng.random() < 0.15:
        return rng.choice(LEAVES)
    if rng.random() < 0.4:
        return call(rng, rng.choice(FUNCTIONS), depth)
    shape = rng.choice(SHAPES)
    return shape.format(*(f"({expression(rng, depth - 1)})" for _ in range(shape.count("{"))))


def call(rng, record, depth):
    count = rng.choice([n for n in range(1, 6) if record.takes(n)])
    parts = [expression(rng, depth - 1) for _ in range(count)]
    for place in filter(record.takes_list, range(count)):
        parts[place] = f"[{', '.join(expression(rng, 1) for _ in range(rng.randrange(3)))}]"
    if record.variable is not None or record.name in ("E", "Var"):
        name = "y" if record.variable is None else f"{'stuvw'[depth]}"
        parts[0] = (
            rng.choice(["({}) + #", "#*({})", "({})/#", "#"]).replace("#", name).format(parts[0])
        )
        parts[1:2] = parts[1:2] if record.variable is None else [name]
    return f"{record.name}({', '.join(parts)})"


def statement(rng, record):
    shape = rng.choice(SHAPES)
    parts = [expression(rng, 2) for _ in range(shape.count("{"))]
    parts[rng.randrange(len(parts))] = call(rng, record, 3)
    sides = [shape.format(*(f"({x})" for x in parts)), *(expression(rng, 2) for _ in range(2))]
    text = f" {rng.choice(['=', '<=', '<', '>=', '>'])} ".join(sides[: rng.choice([2, 2, 3])])
    conditions = [x.format(expression(rng, 1)) for x in rng.sample(CONDITIONS, rng.randrange(3))]
    return text + " for " * bool(conditions) + " and ".join(conditions)


def assert_read_back(typed, notation=UNBROKEN):
    latex = Stated.of("", typed).formula.write(notation)
    declared = {*typed.declared, *typed.names & {"sigma2"}}  # as in the Gaussian family
    again = Typed.parse(latex, declared, has_model=True, own=typed.own)
    assert meaning(again) == meaning(typed), (typed.source.text, latex, again.source.text)


@pytest.mark.parametrize("record", FUNCTIONS, ids=lambda record: record.name)
@settings(max_examples=4)
@given(st.integers(0, 10**9), st.sampled_from([UNBROKEN, Latex(28), Latex(8)]))
def test_a_random_statement(record, seed, notation):
    try:
        typed = Typed.parse(statement(random.Random(seed), record), has_model=True, own=OWN)
        meaning(typed)
    except SymnefError:
        typed = None
    assume(typed)
    assert_read_back(typed, notation)


@pytest.mark.parametrize(
    "name", ["d", "f", "i", "V", "E", "Delta", "Beta", "L_1", "z_1", "H_2", "kappa_2", "delta_12"]
)
def test_a_variable_that_looks_like_something_else(name):
    shapes = ["@/(@*x)*x^2", "@*x/(@*y)", "@*(x + 1)", "@^2*(x + 1) + tau(k, y)", "sin(n + 1)*@"]
    shapes += [
        "(x*cos(2n))*@",
        "@^k*(-x)",
        "@^min(k, n)",
        "@ + hermite(2, x)",
        "y for b < x and y < @",
    ]
    for shape in [*shapes, "integrate(@*x, x, 0, 1)", "@*coeff(e^t, t, k)"]:
        assert_read_back(Typed.parse(f"0 <= {shape.replace('@', name)}"))


@pytest.mark.parametrize("text", ["H_2 = H(2)", "rho = density(x + 1)", "ff(a_hat(k), n) = 1"])
def test_notations_that_meet(text):
    assert_read_back(Typed.parse(text, own=OWN))


def test_a_long_angle_in_a_narrow_column():
    assert_read_back(Typed.parse("sin(n + k + b + x + y + lambda + mu)*t = 0"), Latex(8))


def test_each_statement_with_a_known_verdict():
    lines = (Path(__file__).parents[1] / "checker" / "verdicts.txt").read_text().splitlines()[1:]
    for verdict, setting, text in (map(str.strip, line.split("|", 2)) for line in lines):
        if verdict != "refused":
            assert_read_back(Typed.parse(text, [x.split("=")[0] for x in setting.split()[1:]]))


@pytest.mark.parametrize(
    ("first", "second"),
    [("a - (b - x)", "a - b - x"), ("x/(b*k)", "x/b*k"), ("(x^b)^k", "x^b^k"), ("k!!", "(k!)!")],
)
def test_the_comparison_tells_statements_apart(first, second):
    assert meaning(Typed.parse(f"{first} = 0")) != meaning(Typed.parse(f"{second} = 0"))
