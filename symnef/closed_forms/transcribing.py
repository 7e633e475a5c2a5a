"""A term as it stands, in sympy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import cast

import sympy
from sympy import Expr, Piecewise, Symbol

from symnef.definitions.algebra import Unsupported
from symnef.definitions.registry import DEFINITIONS
from symnef.evaluation.calculator import Calculator, sympy_call
from symnef.exact.guards import evaluated
from symnef.exact.sign_sets import ONLY_ZERO, SPELLED
from symnef.exact.to_sympy import rational
from symnef.families import unevaluated
from symnef.families.family import Family
from symnef.families.general import NEF
from symnef.language.lowering import variance_terms
from symnef.terms.printing import show
from symnef.terms.problems import Problem
from symnef.terms.substitution import fresh_name, substituted
from symnef.terms.tree import Term, linear, name

_ARITHMETIC = {"add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow}
_RANGED = {"sum": sympy.Sum, "prod": sympy.Product}


class Transcriber:
    """Writes the terms of a problem, with its values put in, in symbols without assumptions."""

    def __init__(self, problem: Problem, families: Iterable[Family]) -> None:
        self._problem = problem
        self._families = {variance_terms(x): x for x in families}
        self._in_values = {key for value in problem.values.values() for key in value.free}
        self._set = {*self._in_values, *problem.values}
        self._steady = {*problem.reals}
        for key, value in problem.values.items():
            self._steady |= {key} if self._steady.issuperset(value.free) else set()

    def family(self, V: Sequence[Term]) -> Family:
        """The one whose variance function has these coefficients."""
        if (family := self._families.get(tuple(V))) is None:
            return NEF(cast(Expr, sympy.Tuple(*map(self.of, V))))
        names = (x for x in family.free_symbols if isinstance(x, Symbol))
        return cast(Family, family.xreplace({x: self.of(name(x.name)) for x in names}))

    @staticmethod
    def polynomial(kind: str, family: Family, k: Expr, y: Expr, mean: Expr) -> Expr:
        return getattr(unevaluated, kind)(family, k, y, mean, evaluate=False)

    def of(self, term: Term, known: Mapping[Term, Expr] | None = None) -> Expr:
        """`known` has the formulas of some parts. Raises `Unsupported` if sympy lacks a part."""
        return self._written(term, known or {}, frozenset())

    def _written(self, term: Term, known: Mapping[Term, Expr], bound: frozenset[str]) -> Expr:
        def inner(x: Term) -> Expr:
            return self._written(x, known, bound)

        is_outer = bound.isdisjoint(term.free)
        if term in known and is_outer:
            return known[term]
        if term.op == "number":
            return rational(term.number)
        if term.op == "name":
            value = self._problem.values.get(term.label)
            if not is_outer or value is None:
                return Symbol(_printable(term.label))
            if term.label not in self._steady:
                return inner(value)
        if is_outer and self._steady.issuperset(term.free) and term.op not in _ARITHMETIC:
            symbols = {x: Symbol(x) for x in self._problem.symbols}
            return Calculator(replace(self._problem, left=term, symbols=symbols)).result()
        if term.op in _ARITHMETIC:
            return evaluated(_ARITHMETIC[term.op], *map(inner, term.args))
        if term.op in (*_RANGED, "E"):
            if term.label in self._in_values:
                label = fresh_name(term.label, term.args[0].free)
                body = substituted(term.args[0], {term.label: name(label)})
                term = Term(term.op, body, *term.args[1:], data=label)
            body = self._written(term.args[0], known, bound | {term.label})
            return self._binder(term, body, inner)
        return self._call(term, inner)

    def _binder(self, term: Term, body: Expr, inner: Callable[[Term], Expr]) -> Expr:
        j = Symbol(_printable(term.label))
        if term.op == "E":
            family = self.family(term.args[2:])
            return unevaluated.expectation(family, body, j, inner(term.args[1]), evaluate=False)
        low, high = map(inner, term.args[1:])
        found = cast(Expr, _RANGED[term.op](body, (j, low, high)))
        if _is_count(term.args[2] - term.args[1] + 1):
            return found
        return Piecewise((found, high >= low), (int(term.op == "prod"), True))

    def _call(self, term: Term, inner: Callable[[Term], Expr]) -> Expr:
        match term.op, term.args:
            case (("inside" | "trusted"), (value, *_)):
                return inner(value)
            case "let", (body, value):
                return inner(substituted(body, {term.label: value}))
            case "diff", (body, times) if term.label not in self._set:
                return cast(Expr, sympy.Derivative(inner(body), (Symbol(term.label), inner(times))))
            case "when", (gap, yes, no):
                relation = "==" if term.signs == ONLY_ZERO else SPELLED[term.signs]
                holds = sympy.Rel(inner(gap), 0, relation)
                return Piecewise((inner(yes), holds), (inner(no), True))
            case "inverse_norm", (k, V, v):
                norm = Term("factorial", k) * Term("a_hat", k, v)
                return inner(V) ** (-inner(k) / 2) / sympy.sqrt(inner(norm))
            case (("p" | "tau"), (k, y, mean, *V)):
                return self.polynomial(term.op, self.family(V), *map(inner, (k, y, mean)))
        definition = DEFINITIONS.get(term.op)
        if definition is None or definition.sympy is None or term.op == "hyper":
            raise Unsupported(f"{show(term)} cannot be written in sympy")
        return sympy_call(definition, *map(inner, term.args))


def _printable(label: str) -> str:
    return label.replace("'", "_")


def _is_count(term: Term) -> bool:
    """Whether it is plainly not negative, if no name in it is."""
    return (form := linear(term)) is not None and min(form.values()) >= 0
