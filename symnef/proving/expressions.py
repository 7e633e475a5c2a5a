"""The kernel's values as sympy expressions, for the test of signs and for the text of a proof."""

from collections.abc import Callable

import sympy
from sympy import Expr, Symbol

from symnef.exact.guards import evaluated
from symnef.exact.to_sympy import from_terms
from symnef.kernel.elementary import Function, InverseGamma, Power
from symnef.kernel.rational import Atom, Value, Variable, variable
from symnef.kernel.regions import EVERYWHERE
from symnef.kernel.session import Term, within
from symnef.kernel.terms import Scope
from symnef.proving.failures import OutOfReach
from symnef.verdicts.readable_terms import names_in

_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    **{name: getattr(sympy, name) for name in ("log", "sin", "cos", "atan", "erf", "floor")},
    "abs": sympy.Abs,
    "e": lambda: sympy.E,
    "pi": lambda: sympy.pi,
    "step": lambda x: sympy.Piecewise((1, x >= 0), (0, True)),
}


def unknown(atom: Atom) -> Expr:
    raise OutOfReach(f"the test of signs does not know {atom.label.lstrip('?')}")


def expression(value: Value, other: Callable[[Atom], Expr] = unknown) -> Expr:
    """`other` gives what is no elementary function."""

    def of_atom(atom: Atom) -> Expr:
        if isinstance(atom, Variable):
            return Symbol(atom.label, real=True)
        if not isinstance(atom, Power | InverseGamma) and not (
            isinstance(atom, Function) and atom.label in _FUNCTIONS
        ):
            return other(atom)
        args = [expression(x, other) for x in atom.args]
        if isinstance(atom, Function):
            return _FUNCTIONS[atom.label](*args)
        return evaluated(sympy.Pow, *args) if isinstance(atom, Power) else 1 / sympy.gamma(*args)

    atoms = [*map(of_atom, value.atoms)] or [sympy.S.One]
    return from_terms(value.top.terms(), atoms) / from_terms(value.bottom.terms(), atoms)


def with_real_names(term: Term) -> Value:
    """A term of the certificate, with every name read as real."""
    names = {x: variable(x, "real").value for x in names_in(term)}
    with within(EVERYWHERE):
        return Scope(names).value(term)
