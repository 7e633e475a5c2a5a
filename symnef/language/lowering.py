"""sympy expressions as terms. Typed text and a sympy `Eq` meet here."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from inspect import signature
from typing import Any, Protocol, cast

import sympy
from flint import fmpq
from sympy import Basic, Expr, Symbol

from symnef.definitions.nodes import (
    Abbreviated,
    AtMean,
    Call,
    CertifiedMean,
    Coefficient,
    Filled,
    Recurrence,
    stand_in,
)
from symnef.definitions.record import Definition
from symnef.definitions.registry import DEFINITIONS
from symnef.exact.inputs import exact
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, ONLY_ZERO, POSITIVE, Signs
from symnef.exact.signs import sign
from symnef.families import ranged_formulas, unevaluated, waiting_formulas
from symnef.families.domains import mean_gaps
from symnef.families.family import Family
from symnef.functions.derivatives import partial
from symnef.functions.guarded import IN_SYMPY
from symnef.functions.whole_limits import floor
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.terms.printing import show
from symnef.terms.substitution import substituted
from symnef.terms.tree import (
    INFINITY,
    MINUS_INFINITY,
    NORMS,
    ModelNorm,
    Term,
    factors,
    name,
    number,
)

MAX_DEPTH = 160

_HALF = number(fmpq(1, 2))

# For each relation: whether it is left - right that is compared with 0, and its allowed signs.
RELATIONS = {
    "=": (True, ONLY_ZERO),
    "==": (True, ONLY_ZERO),
    "!=": (True, NONZERO),
    ">": (True, POSITIVE),
    ">=": (True, NONNEGATIVE),
    "<": (False, POSITIVE),
    "<=": (False, NONNEGATIVE),
}

_ARITHMETIC: dict[type[Basic], str] = {
    sympy.Add: "add",
    sympy.Mul: "mul",
    sympy.Pow: "pow",
}
RANGED: dict[type, str] = {
    sympy.Sum: "sum",
    sympy.Product: "prod",
    sympy.Integral: "integrate",
}
_INFINITE: dict[Basic, Term] = {sympy.oo: INFINITY, -sympy.oo: MINUS_INFINITY}


def _arcsine(x: Term) -> Term:
    return Term("atan", x * ((number(1) - x**2) ** _HALF + 1) ** -1) * 2


def _by_sign(x: Term, below: Term, at_zero: Term) -> Term:
    otherwise = Term("when", x, at_zero, below, data=ONLY_ZERO)
    return Term("when", x, number(1), otherwise, data=POSITIVE)


# What sympy statements may use, though the language has no name for it.
_REWRITTEN: dict[type[Basic], Callable[..., Term]] = {
    sympy.cot: lambda x: Term("cos", x) * Term("sin", x) ** -1,
    sympy.sec: lambda x: Term("cos", x) ** -1,
    sympy.csc: lambda x: Term("sin", x) ** -1,
    sympy.coth: lambda x: Term("tanh", x) ** -1,
    sympy.sech: lambda x: Term("cosh", x) ** -1,
    sympy.csch: lambda x: Term("sinh", x) ** -1,
    sympy.asin: _arcsine,
    sympy.acos: lambda x: Term("constant", data=sympy.pi) * _HALF - _arcsine(x),
    sympy.asinh: lambda x: Term("log", x + (x**2 + 1) ** _HALF),
    sympy.acosh: lambda x: Term("log", x + (x - 1) ** _HALF * (x + 1) ** _HALF),
    sympy.atanh: lambda x: Term("log", (x + 1) * (number(1) - x) ** -1) * _HALF,
    sympy.erfc: lambda x: number(1) - Term("erf", x),
    floor: lambda x: Term("floor", x),
    sympy.ceiling: lambda x: Term("floor", x * -1) * -1,
    sympy.frac: lambda x: x - Term("floor", x),
    sympy.Mod: lambda x, y: x - y * Term("floor", x * y**-1),
    sympy.sign: lambda x: _by_sign(x, number(-1), number(0)),
    sympy.Heaviside: lambda x, at_zero: _by_sign(x, number(0), at_zero),
    sympy.beta: lambda x, y: Term("Gamma", x) * Term("Gamma", y) * Term("Gamma", x + y) ** -1,
}


class WithNorms(Protocol):
    """A model, as far as its `norm` and `part` go."""

    @property
    def symbols(self) -> Sequence[Symbol]: ...
    def reader(self, kind: str) -> ModelNorm: ...


def _reader(kind: type[Basic], count: int) -> Definition | Callable[..., Term] | None:
    """How a sympy function with so many arguments is read."""
    for definition in DEFINITIONS.values():
        variant = definition.from_sympy.get(kind)
        if variant and len(signature(variant).parameters) == count:
            return variant
        if definition.sympy is kind and (not definition.usage or definition.takes(count)):
            return definition
    return _REWRITTEN.get(kind)


def gap(left: Term, relation: str, right: Term) -> tuple[Term, Signs]:
    """A difference, and the signs that it has where the relation holds."""
    forward, allowed = RELATIONS[relation]
    return left - right if forward else right - left, allowed


def symbol_name(symbol: Symbol) -> str:
    """Symbols of one name are one variable, whatever their assumptions."""
    return f"{symbol.name}_{symbol.dummy_index}" if isinstance(symbol, sympy.Dummy) else symbol.name


class Lowering:
    """Turns expressions into terms, and remembers the symbols and the families that it met."""

    def __init__(self, model: WithNorms | None = None) -> None:
        self.symbols: dict[str, Symbol] = {}
        self.families: dict[Family, None] = {}
        self._model = model
        self._depth = 0

    def __call__(self, node: Basic) -> Term:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooLargeError(f"operations are nested too deeply: the limit is {MAX_DEPTH}")
        try:
            return self._lower(exact(node) if node.is_Float else node)
        finally:
            self._depth -= 1

    def parameter(self, node: Basic) -> Term:
        """The same for an evaluated expression, whose irrational numbers stay whole."""
        if isinstance(node, Expr) and node.is_number and not node.is_Rational:
            return Term("constant", data=node)
        if node.is_Add or node.is_Mul:
            return Term(_ARITHMETIC[node.func], *map(self.parameter, node.args))
        return self(node)

    def _lower(self, node: Any) -> Term:
        kind = IN_SYMPY.get(type(node), type(node))
        if node.is_Rational:
            return number(fmpq(node.p, node.q))
        if node.is_Symbol:
            if node.assumptions0.keys() - {"commutative"} or symbol_name(node) not in self.symbols:
                self.symbols[symbol_name(node)] = node
            return name(symbol_name(node))
        if node.is_Atom or isinstance(node, sympy.CRootOf | CertifiedMean):
            if not node.is_number or sign(node) is None:
                raise SymnefError(f"the checker takes finite real values, but got {node}")
            return Term("constant", data=node)
        if kind is sympy.Mul:  # flat, so that a long factor is multiplied once
            return Term("mul", *(f for part in node.args for f in factors(self(part))))
        if kind in _ARITHMETIC:
            return Term(_ARITHMETIC[kind], *map(self, node.args))
        if isinstance(node, sympy.Tuple):
            return Term("list", *map(self, node.args))
        if kind is Call:
            return self._call(DEFINITIONS[node.args[0].name], node.args[1:])
        if kind is Abbreviated:
            return self(node.args[1])
        if kind is Filled:
            body, names, values = node.args
            given = {symbol.name: self(x) for symbol, x in zip(names, values, strict=True)}
            return substituted(self(body), given)
        if isinstance(reader := _reader(kind, len(node.args)), Definition):
            return self._call(reader, node.args)
        if reader is not None:
            return reader(*map(self, node.args))
        if kind is partial:
            return self(node._shown())
        if isinstance(node, waiting_formulas.WaitingFormula):
            return self(node.doit(deep=False))
        if isinstance(node, unevaluated.FamilyPolynomial):
            return self._polynomial(node)
        if kind is unevaluated.cumulant:
            family, k, mean = node.args
            return Term("cumulant", self(k), *self.law(family, mean, NONNEGATIVE))
        if kind is ranged_formulas.Piecewise:
            value = self(node.args[0].expr)
            return Term("trusted", value, *map(self, node.margins), data=show(value))
        if isinstance(node, sympy.Piecewise):
            return self._cases(list(node.args))
        if node.is_Function and node.is_number and sign(node) is not None:
            return Term("constant", data=node)
        return self._binder(node)

    def _call(self, definition: Definition, arguments: Sequence[Basic]) -> Term:
        parts = [
            part
            for x in arguments
            for part in (self.law(*x.parts, POSITIVE) if isinstance(x, AtMean) else [self(x)])
        ]
        if definition.name in NORMS and self._model is not None:
            names = map(self, self._model.symbols)
            return Term(definition.name, *parts, *names, data=self._model.reader(definition.name))
        return definition.meaning(*parts) if definition.meaning else Term(definition.name, *parts)

    def _binder(self, node: Any) -> Term:
        listed: Any = node.args[1:]
        if op := RANGED.get(type(node)):
            term = self(node.function)
            for variable, *ends in listed:
                term = self._ranged(op, term, self(variable).label, ends)
            return term
        if isinstance(node, sympy.Derivative) and all(x.is_Symbol for x, _ in listed):
            term = self(node.expr)
            for variable, times in listed:
                term = Term("diff", term, self(times), data=self(variable).label)
            return term
        if isinstance(node, Coefficient | Recurrence):
            body, variable, *rest = map(self, node.args)
            op = "coeff" if isinstance(node, Coefficient) else "sequence"
            return Term(op, body, *rest, data=variable.label)
        if isinstance(node, unevaluated.expectation):
            family, body, variable, mean = node.parts
            law = self.law(cast(Family, family), mean, NONNEGATIVE)
            return Term("E", self(body), *law, data=self(variable).label)
        raise SymnefError(
            f"the checker does not know {type(node).__name__}; write it in the functions that "
            "docs/language.md lists"
        )

    def _ranged(self, op: str, body: Term, label: str, ends: Sequence[Basic]) -> Term:
        if len(ends) != 2:
            raise SymnefError("an integral needs both of its bounds")
        low, high = (_INFINITE.get(end) or self(end) for end in ends)
        if op == "sum" and high == INFINITY and low.op != "infinity":
            return Term("series", body, low, data=label)
        if op != "integrate" and "infinity" in (low.op, high.op):
            raise SymnefError("a product has finite bounds, and a sum has a finite lower bound")
        return Term(op, body, low, high, data=label)

    def law(self, family: Family, mean: Expr, allowed: Signs) -> list[Term]:
        """The mean, which must lie in the domain, and the coefficients of V."""
        self.families[family] = None
        point, value = stand_in("mean"), self(mean)
        gaps = [
            substituted(self.parameter(g), {point.name: value}) for g in mean_gaps(family, point)
        ]
        inside = Term("inside", value, *gaps, data=allowed) if gaps else value
        return [inside, *map(self.parameter, family.variance_coefficients)]

    def _polynomial(self, node: Any) -> Term:
        family, k, y, mean = node.args
        degree, (mu, *coefficients) = self(k), self.law(family, mean, POSITIVE)
        monic = Term(node.sequence, degree, self(y), mu, *coefficients)
        if not isinstance(node, unevaluated.p_hat | unevaluated.tau_hat):
            return monic
        family.require_quadratic(type(node).__name__)
        V = Term("add", *(c * mu**n for n, c in enumerate(coefficients)))
        return monic * Term("inverse_norm", degree, V, self.parameter(family.v2))

    def _cases(self, pieces: list[Any]) -> Term:
        if not pieces:
            return number(0) ** -1
        value, condition = pieces[0]
        if condition == sympy.true:
            return self(value)
        if isinstance(condition, sympy.Or):
            return self._cases([*((value, x) for x in condition.args), *pieces[1:]])
        term, otherwise = self(value), self._cases(pieces[1:])
        for relation in sympy.And.make_args(condition):
            if not relation.is_Relational:
                raise SymnefError(f"the checker cannot read the condition {relation}")
            difference, allowed = gap(self(relation.lhs), relation.rel_op, self(relation.rhs))
            term = Term("when", difference, term, otherwise, data=allowed)
        return term


@lru_cache(maxsize=64)
def variance_terms(family: Family) -> tuple[Term, ...]:
    """The coefficients of its V, as the terms of its polynomials and expectations hold them."""
    return tuple(map(Lowering().parameter, family.variance_coefficients))
