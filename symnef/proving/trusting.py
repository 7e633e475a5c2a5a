"""What the kernel must take on trust is first put to the test of signs, as the kernel states it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import cast

from sympy import Expr, exp

from symnef.exact.constraints import WHOLE, Constraint
from symnef.exact.guards import sympy_contained
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, ONLY_ZERO, POSITIVE
from symnef.exact.signs import is_positive, is_zero, sign
from symnef.kernel.elementary import Function, InverseGamma, Power, from_form
from symnef.kernel.rational import Atom, Value, Variable
from symnef.kernel.rules import Goal
from symnef.kernel.session import Rejected, Term, current
from symnef.language.lowering import Lowering
from symnef.proving.expressions import expression, unknown
from symnef.proving.failures import OutOfReach, trying
from symnef.proving.translation import translated
from symnef.proving.value_parts import all_atoms
from symnef.proving.workshop import reals_of
from symnef.runtime.errors import SymnefError
from symnef.verdicts.kernel_terms import term_of

_ALLOWED = {"=": ONLY_ZERO, "!=": NONZERO, ">": POSITIVE, ">=": NONNEGATIVE, "whole": WHOLE}
_CONTINUOUS = ("e", "pi", "log", "sin", "cos", "atan", "erf", "abs")


class Oracle:
    """`constants` are the numbers that the kernel knows only by name."""

    def __init__(self, constants: Mapping[str, Expr]) -> None:
        self._constants = constants

    def _expression(self, value: Value) -> Expr:
        return expression(value, lambda atom: self._constants.get(atom.label) or unknown(atom))

    def _domain(self, goal: Goal, value: Value) -> list[Constraint]:
        """The goal's conditions, and that the value's roots and logarithms are real."""
        found = []
        for term, relation in goal.conditions or ():
            with suppress(Rejected, OutOfReach):
                found.append(
                    Constraint(self._expression(goal.scope.value(term)), _ALLOWED[relation])
                )
        atoms = all_atoms(value)
        if any(atom.label == "step" for atom in atoms):
            return found  # one branch need not be real where the other is taken
        for atom in atoms:
            if atom.label == "log" or (
                isinstance(atom, Power) and atom.exponent.number is not None
            ):
                allowed = POSITIVE if atom.label == "log" else NONNEGATIVE
                found.append(Constraint(self._expression(atom.args[0]), allowed))
        return found

    def is_zero(self, goal: Goal, value: Value) -> bool:
        """Whether it is 0 wherever the goal's conditions hold."""
        with suppress(SymnefError, OutOfReach), sympy_contained():
            domain = self._domain(goal, value)
            numbers = [c for c in domain if c.value.is_number and c.allowed != WHOLE]
            if any(sign(c.value) not in (None, *c.allowed) for c in numbers):
                return True
            return sign(self._expression(value), [c for c in domain if not c.value.is_number]) == 0
        return False

    def has_sign(self, goal: Goal, value: Value) -> bool:
        """Whether a value has the goal's relation to 0, with an index read as real on its range."""
        if not is_elementary(value) or (goal.relation == ">" and reals_of(value)):
            return False
        with suppress(SymnefError, OutOfReach), sympy_contained():
            forms = (from_form(dict(form)) for form in sorted(goal.region))
            signed = (cast(Value, x) for x in current().positive)
            domain = [
                Constraint(self._expression(x), allowed)
                for known, allowed in ((forms, NONNEGATIVE), (signed, POSITIVE))
                for x in known
                if x.free <= value.free
            ]
            found = self._expression(value)
            if goal.relation == ">":
                return is_positive(found, domain) is True
            return is_positive(-found, domain) is False
        return False

    def may_divide(self, goal: Goal, value: Value) -> bool:
        """Whether it is 0 only on a set of no volume, or is a divisor of a statement with no index.

        An analytic function that is not 0 everywhere is such. A corner may hide a whole interval
        of zeros, so then it must have no zero at all.
        """
        is_own = not goal.indices
        with suppress(SymnefError, OutOfReach), sympy_contained():
            found = self._expression(value)
            if (is_nothing := is_zero(found, [])) or is_own:
                return not is_nothing
            if not any(x.free and _may_have_corner(x) for x in all_atoms(value)):
                return is_nothing is False
            domain = [c for c in self._domain(goal, value) if not c.value.is_number]
            return sign(found**2, domain) == 1
        return is_own

    def simpler_atoms(self, value: Value) -> Iterator[tuple[Term, Term]]:
        """Each function with no index that sympy writes otherwise, such as cos(pi/2), and how."""
        for atom in all_atoms(value):
            if (
                isinstance(atom, Function | Power)
                and atom.args
                and all(x.kind == "real" for x in atom.free)
            ):
                with suppress(SymnefError, OutOfReach), sympy_contained():
                    found = self._expression(atom.value)
                    held = (
                        found.is_Pow or found.func is exp
                        if isinstance(atom, Power)
                        else found.func.__name__.lower() == atom.label
                    )
                    if (
                        not held
                        or self._expression(atom.args[0]) not in found.as_base_exp() + found.args
                    ):
                        yield term_of(atom.value, is_read=True), translated(Lowering()(found))


def is_elementary(value: Value) -> bool:
    """Whether it has at most one variable, and is real and continuous in that on the region."""
    with trying():
        value.require_real()
        for atom in all_atoms(value):
            if isinstance(atom, InverseGamma):
                atom.require_nonzero()
            elif isinstance(atom, Power):
                if atom.base.sign() < 0:
                    return False
            elif not isinstance(atom, Variable) and atom.label not in _CONTINUOUS:
                return False
        return len(value.free) <= 1
    return False


def _may_have_corner(atom: Atom) -> bool:
    if isinstance(atom, Power):
        return bool(atom.base.free) and atom.base not in current().positive
    return atom.label in ("abs", "step", "floor") or atom.label.startswith("?")
