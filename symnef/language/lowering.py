"""sympy expressions as terms. Typed text and a sympy `Eq` meet here."""

from collections.abc import Callable
from typing import Any, cast

import sympy
from flint import fmpq

from symnef import functions
from symnef.exact.inputs import exact
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, ONLY_ZERO, POSITIVE
from symnef.exact.signs import sign
from symnef.families import unevaluated, waiting_formulas
from symnef.families.domains import mean_gaps
from symnef.families.family import Family
from symnef.functions.classical import scaled_krawtchouk
from symnef.functions.derivatives import partial
from symnef.language import operators
from symnef.runtime.errors import SymnefError, TooLargeError
from symnef.terms.tree import Term, factors, name, number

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

SAME_ARGUMENTS: dict[Any, str] = {
    sympy.Add: "add",
    sympy.Mul: "mul",
    sympy.Pow: "pow",
    sympy.factorial: "factorial",
    sympy.gamma: "Gamma",
    sympy.factorial2: "double_factorial",
    sympy.binomial: "binomial",
    sympy.rf: "rf",
    sympy.ff: "ff",
    sympy.KroneckerDelta: "delta",
    sympy.Max: "max",
    sympy.Min: "min",
    sympy.hermite: "hermite",
    sympy.hermite_prob: "hermite_e",
    sympy.assoc_laguerre: "laguerre",
    operators.stirling1: "stirling1",
    operators.stirling2: "stirling2",
    **{
        getattr(functions, op): op
        for op in ("a_hat", "c", "f", "charlier", "krawtchouk", "meixner")
    },
}


def _apply(function: Any, *arguments: Term) -> Term:
    return Term("apply", *arguments, data=function)


def _arcsine(x: Term) -> Term:
    return _apply(sympy.atan, x * ((number(1) - x**2) ** _HALF + 1) ** -1) * 2


def _by_sign(x: Term, below: Term, at_zero: Term) -> Term:
    otherwise = Term("when", x, at_zero, below, data=ONLY_ZERO)
    return Term("when", x, number(1), otherwise, data=POSITIVE)


def _f_truncated(D: Term, t: Term, v: Term) -> Term:
    j = name("j'")
    body = Term("mul", Term("a_hat", j, v), t**j, Term("factorial", j) ** -1)
    return Term("sum", body, number(0), D, data=j.data)


_REWRITTEN: dict[Any, Callable[..., Term]] = {
    functions.a: lambda k, v: Term("factorial", k) * Term("a_hat", k, v),
    functions.f_truncated: _f_truncated,
    functions.meixner_pollaczek: lambda k, shape, x, phi: Term(
        "meixner_pollaczek", k, shape, x, _apply(sympy.cos, phi), _apply(sympy.sin, phi)
    ),
    scaled_krawtchouk: lambda k, x, p, N: Term("rf", N * -1, k) * Term("krawtchouk", k, x, p, N),
    sympy.laguerre: lambda k, x: Term("laguerre", k, number(0), x),
    sympy.cot: lambda x: _apply(sympy.cos, x) * _apply(sympy.sin, x) ** -1,
    sympy.sec: lambda x: _apply(sympy.cos, x) ** -1,
    sympy.csc: lambda x: _apply(sympy.sin, x) ** -1,
    sympy.coth: lambda x: _apply(sympy.tanh, x) ** -1,
    sympy.sech: lambda x: _apply(sympy.cosh, x) ** -1,
    sympy.csch: lambda x: _apply(sympy.sinh, x) ** -1,
    sympy.asin: _arcsine,
    sympy.acos: lambda x: Term("constant", data=sympy.pi) * _HALF - _arcsine(x),
    sympy.asinh: lambda x: _apply(sympy.log, x + (x**2 + 1) ** _HALF),
    sympy.acosh: lambda x: _apply(sympy.log, x + (x - 1) ** _HALF * (x + 1) ** _HALF),
    sympy.atanh: lambda x: _apply(sympy.log, (x + 1) * (number(1) - x) ** -1) * _HALF,
    sympy.erfc: lambda x: number(1) - _apply(sympy.erf, x),
    sympy.ceiling: lambda x: _apply(sympy.floor, x * -1) * -1,
    sympy.frac: lambda x: x - _apply(sympy.floor, x),
    sympy.Mod: lambda x, y: x - y * _apply(sympy.floor, x * y**-1),
    sympy.sign: lambda x: _by_sign(x, number(-1), number(0)),
    sympy.Heaviside: lambda x, at_zero: _by_sign(x, number(0), at_zero),
    sympy.beta: lambda x, y: Term("Gamma", x) * Term("Gamma", y) * Term("Gamma", x + y) ** -1,
    sympy.catalan: lambda k: Term("binomial", k * 2, k) * (k + 1) ** -1,
}
# The evaluator knows where each of these is real, and Arb encloses it.
_APPLIED = (
    *(sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.tan, sympy.atan),
    *(sympy.sinh, sympy.cosh, sympy.tanh, sympy.erf, sympy.Abs, sympy.floor),
)


def gap(left: Term, relation: str, right: Term) -> tuple[Term, frozenset[Any]]:
    """A difference, and the signs that it has where the relation holds."""
    forward, allowed = RELATIONS[relation]
    return left - right if forward else right - left, allowed


def symbol_name(symbol: Any) -> str:
    """Symbols of one name are one variable, whatever their assumptions."""
    return f"{symbol.name}_{symbol.dummy_index}" if symbol.is_Dummy else symbol.name


class Lowering:
    """Turns expressions into terms, and remembers the symbols and the families that it met."""

    def __init__(self, model: Any = None) -> None:
        self.symbols: dict[str, Any] = {}
        self.families: dict[Family, None] = {}
        self._model = model
        self._depth = 0

    def __call__(self, node: Any) -> Term:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TooLargeError(f"operations are nested too deeply: the limit is {MAX_DEPTH}")
        try:
            return self._lower(exact(node) if node.is_Float else node)
        finally:
            self._depth -= 1

    def parameter(self, node: Any) -> Term:
        """The same for an evaluated expression, whose irrational numbers stay whole."""
        if node.is_number and not node.is_Rational:
            return Term("constant", data=node)
        if node.is_Add or node.is_Mul:
            return Term(SAME_ARGUMENTS[node.func], *map(self.parameter, node.args))
        return self(node)

    def _lower(self, node: Any) -> Term:
        kind = type(node)
        if node.is_Rational:
            return number(fmpq(node.p, node.q))
        if node.is_Symbol:
            if node.assumptions0.keys() - {"commutative"} or symbol_name(node) not in self.symbols:
                self.symbols[symbol_name(node)] = node
            return name(symbol_name(node))
        if node.is_Atom or isinstance(node, sympy.CRootOf):
            if not node.is_number or sign(node) is None:
                raise SymnefError(f"the checker takes finite real values, but got {node}")
            return Term("constant", data=node)
        if kind is sympy.Mul:  # flat, so that a long factor is multiplied once
            return Term("mul", *(f for part in node.args for f in factors(self(part))))
        if kind in SAME_ARGUMENTS and (kind is not sympy.KroneckerDelta or len(node.args) == 2):
            return Term(SAME_ARGUMENTS[kind], *map(self, node.args))
        if kind in _REWRITTEN:
            return _REWRITTEN[kind](*map(self, node.args))
        if kind is partial:
            return self(node._shown())
        if isinstance(node, waiting_formulas.WaitingFormula):
            return self(node.doit(deep=False))
        if kind is sympy.harmonic and len(node.args) == 1:
            return Term("harmonic", self(node.args[0]))
        if kind is sympy.harmonic:
            last, power = map(self, node.args)
            return Term("sum", name("j'") ** (power * -1), number(1), last, data="j'")
        if kind is sympy.log and len(node.args) == 2:
            return _apply(kind, self(node.args[0])) * _apply(kind, self(node.args[1])) ** -1
        if isinstance(node, unevaluated.FamilyPolynomial):
            return self._polynomial(node)
        if kind in (operators.norm, operators.part):
            names = (self(symbol) for symbol in self._model.symbols)
            return Term("model", self(node.args[0]), *names, data=self._model.reader(kind.__name__))
        if kind is sympy.Piecewise:
            return self._cases(list(node.args))
        if kind in _APPLIED and len(node.args) == 1:
            return _apply(kind, self(node.args[0]))
        if node.is_Function and node.is_number and sign(node) is not None:
            return Term("constant", data=node)
        return self._binder(node)

    def _binder(self, node: Any) -> Term:
        listed: Any = node.args[1:]
        if isinstance(node, sympy.Sum | sympy.Product):
            term = self(node.function)
            for variable, *ends in listed:
                op = "sum" if isinstance(node, sympy.Sum) else "prod"
                term = Term(op, term, *map(self, ends), data=self(variable).data)
            return term
        if isinstance(node, sympy.Derivative) and all(x.is_Symbol for x, _ in listed):
            term = self(node.expr)
            for variable, times in listed:
                term = Term("diff", term, self(times), data=self(variable).data)
            return term
        if isinstance(node, operators.Coefficient):
            body, variable, power = map(self, node.args)
            return Term("coeff", body, power, data=variable.data)
        if isinstance(node, unevaluated.expectation):
            family, body, variable, mean = node.parts
            law = self.law(cast(Family, family), mean, NONNEGATIVE)
            return Term("E", self(body), *law, data=self(variable).data)
        raise SymnefError(
            f"the checker does not know {type(node).__name__}; write it in the functions that "
            "docs/language.md lists"
        )

    def law(self, family: Family, mean: Any, allowed: frozenset[Any]) -> list[Term]:
        """The mean, which must lie in the domain, and the coefficients of V."""
        self.families[family] = None
        stand_in, value = sympy.Symbol("mean'"), self(mean)
        gaps = [_replaced(self.parameter(g), "mean'", value) for g in mean_gaps(family, stand_in)]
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
        term, otherwise = self(value), self._cases(pieces[1:])
        for relation in sympy.And.make_args(condition):
            if not relation.is_Relational:
                raise SymnefError(f"the checker cannot read the condition {relation}")
            difference, allowed = gap(self(relation.lhs), relation.rel_op, self(relation.rhs))
            term = Term("when", difference, term, otherwise, data=allowed)
        return term


def _replaced(term: Term, old: str, new: Term) -> Term:
    if term.op == "name" and term.data == old:
        return new
    return Term(term.op, *(_replaced(part, old, new) for part in term.args), data=term.data)
