"""The test of signs that stands before each step that the kernel takes on trust."""

import pytest

from symnef.exact.sign_sets import NONNEGATIVE
from symnef.kernel.certificate import statement_goal
from symnef.kernel.session import started, within
from symnef.proving.translation import statement_of
from symnef.proving.trusting import Oracle
from symnef.terms.building import HALF, ONE, PI, ZERO
from symnef.terms.problems import Problem
from symnef.terms.tree import Term, name

x = name("x")
# It is 0 just where x >= 0.
KINK = Term("abs", x) - x


def asked(question, term):
    problem = Problem(term, "=", ZERO, (), {}, ("k",), ("x",), {})
    with started(1e9):
        goal = statement_goal(statement_of(problem))
        with within(goal.region):
            return question(Oracle({}), goal, goal.scope.value(goal.term))


@pytest.mark.parametrize("part", [x**HALF, Term("log", x)])
def test_a_root_in_one_branch_does_not_narrow_the_other(part):
    assert asked(Oracle.is_zero, KINK * part)
    assert not asked(Oracle.is_zero, KINK * Term("when", x, part, ONE, data=NONNEGATIVE))


@pytest.mark.parametrize("way", [1, -1])
def test_an_arctangent_jumps_at_a_pole(way):
    assert asked(Oracle.may_divide, Term("atan", x) + x)
    jump = Term("atan", x) + Term("atan", x**-1) + PI * HALF * way
    assert not asked(Oracle.may_divide, jump)
    assert not asked(Oracle.may_divide, jump * (x + 3))
