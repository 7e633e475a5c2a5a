"""The exponents that a phase diagram is about: those asked for, at which the model is valid."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain

from sympy import And, Basic, Eq, Expr, Ge, Gt, Implies, Le, Lt, Mul, Ne, Rational, S
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symnef.evaluation.formulas import Formula
from symnef.exact.constraints import WHOLE, Constraint, assumed
from symnef.exact.polyhedra import Half, Polyhedron, irredundant, is_empty, lies_in, separating
from symnef.exact.sign_sets import NONNEGATIVE, NONZERO, POSITIVE
from symnef.language.settings import listed, names_in
from symnef.language.statements import read_conditions
from symnef.lowdegree.conditions import holds, stated
from symnef.lowdegree.phases.exponents import exponents_of
from symnef.lowdegree.phases.orders import Order, Orders
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.names import suggestion

Conditions = str | Basic | Iterable[str | Basic] | None

_SIGNS = {Eq: "=", Ne: "!=", Lt: "<", Le: "<=", Gt: ">", Ge: ">="}


class Scope:
    """The conditions, and the model's own for large n.

    asked     disjoint polyhedra, whose union the conditions describe
    pieces    the same, less the points at which the model is not valid for large n
    valid     where it is valid, among the points asked for, in few inequalities
    borders   where, within those, its validity is up to the constants, and what they must keep
    given     what the model and the conditions say of the constants
    assumed   what else the answer takes for granted about them
    """

    def __init__(self, model: Spiked, values: Mapping[str, Expr], conditions: Conditions) -> None:
        self.exponents = exponents_of(model)
        n, symbols = self.exponents
        self.asked: list[Polyhedron] = [()]
        self.given = [c for c in model.domain if not c.value.has(n, *symbols)]
        self.assumed: list[Constraint] = []
        self.borders: list[tuple[Polyhedron, Constraint]] = []
        named = {symbol.name: symbol for symbol in model.free_symbols}
        for c in (c for symbol in symbols for c in assumed(symbol)):
            if relation := {POSITIVE: ">", NONNEGATIVE: ">="}.get(c.allowed):
                self._add(c.value, relation, S.Zero, f"{c.value} {relation} 0")
        for condition in _comparisons(conditions, {**values, **named}):
            self._add(*condition)
        self.pieces, self._invalid = self.asked, list[Polyhedron]()
        # What a short one says of the constants helps to settle a long one.
        for constraint in sorted(model.domain, key=lambda c: c.value.count_ops()):
            if constraint.value.has(n):
                self._require(constraint)
            elif constraint.value.has(*symbols):
                self._require_linear(constraint)
        self.valid = separating(self.pieces, self._invalid)

    @property
    def known(self) -> list[Constraint]:
        """All that may be used about the constants, and about exponents that stand among them."""
        shared = set.intersection(*map(set, self.asked))
        linear = (
            Constraint(self.exponents.value(row), POSITIVE if is_strict else NONNEGATIVE)
            for row, is_strict in sorted(shared)
        )
        return [*self.given, *self.assumed, *linear]

    @property
    def validity(self) -> Boolean:
        """`valid` and `borders` as one condition."""
        where, known = self.exponents.condition, self.known
        needs = (Implies(where([tie]), And(*stated([c], known))) for tie, c in self.borders)
        return And(where(self.valid), *needs)

    def assume(self, constraint: Constraint) -> None:
        """Take it for granted, unless that would leave out some of the exponents."""
        if holds(constraint, self.known):
            return
        if constraint.value.has(*self.exponents.symbols):
            raise UndecidedError(
                f"the answer depends on the sign of {constraint.value}, a coefficient that holds "
                "an exponent; give conditions that settle it"
            )
        self.assumed.append(constraint)

    def _add(self, left: Expr, relation: str, right: Expr, text: str) -> None:
        n, symbols = self.exponents
        gap = right - left if "<" in relation else left - right
        is_strict = relation in ("<", ">", "!=")
        if gap.has(n):
            raise SymnefError(f"'{text}': {n} tends to infinity, so no condition may hold it")
        if gap.has(*symbols) or gap.is_Rational:
            if (form := self.exponents.form(gap)) is None:
                raise SymnefError(
                    f"'{text}': a condition on the exponents ({', '.join(map(str, symbols))}) "
                    "must be linear in them, with rational coefficients and no other symbol"
                )
            half = Half.of(form, is_strict)
            choices = {"=": [half.boundary], "!=": [(half,), (half.closed.opposite,)]}
            self.asked = _cut(self.asked, choices.get(relation, [(half,)]))
            is_possible = bool(self.asked)
        elif relation == "=":
            raise SymnefError(f"'{text}': give a constant its value with --set")
        else:
            allowed = NONZERO if relation == "!=" else POSITIVE if is_strict else NONNEGATIVE
            is_possible = holds(Constraint(gap, allowed), self.given) is not False
            self.given.append(Constraint(gap, allowed))
        if not is_possible:
            raise SymnefError(f"the conditions contradict each other or the model: '{text}' fails")

    def _require_linear(self, constraint: Constraint) -> None:
        """One in which an exponent is also a parameter."""
        form = self.exponents.form(constraint.value)
        if form is None or constraint.allowed not in (POSITIVE, NONNEGATIVE):
            raise UndecidedError(f"the model restricts {constraint.value}, which holds an exponent")
        half = Half.of(form, constraint.allowed == POSITIVE)
        self._keep(_cut(self.pieces, [(half,)]), _cut(self.pieces, [(half.opposite,)]), constraint)

    def _require(self, constraint: Constraint) -> None:
        if constraint.allowed not in (POSITIVE, NONNEGATIVE, WHOLE):
            raise UndecidedError(f"could not tell for which exponents {constraint.value} is valid")
        orders, kept, lost = Orders(self.exponents, self.known), [], []
        factors, needs = orders.factors(constraint.value), dict[Polyhedron, Constraint | None]()
        for piece in self.pieces:
            tests = []
            for order in orders.cases(factors, piece, is_exact=True):
                half, needs[order.cell] = self._valid_part(order, constraint)
                tests.append((order.cell, half))
            failing = [part for cell, half in tests for part in _cut([cell], [(half.opposite,)])]
            passing = [part for cell, half in tests for part in _cut([cell], [(half,)])]
            kept += passing if failing else [piece]
            lost += failing
        self._keep(kept, lost, constraint)
        for cell, need in needs.items():
            if need:
                others = [x for x in needs if needs[x] != need]
                for rest in separating([cell], others):
                    self._add_border(irredundant((*self._ties(cell), *rest)), need)

    def _add_border(self, where: Polyhedron, need: Constraint) -> None:
        if not any(c == need and lies_in(where, x) for x, c in self.borders):
            self.borders = [(x, c) for x, c in self.borders if c != need or not lies_in(x, where)]
            self.borders.append((where, need))

    def _valid_part(self, order: Order, constraint: Constraint) -> tuple[Half, Constraint | None]:
        """The half-space in which a value of this order keeps the constraint for large n.

        On a border, it comes with what the constants must keep there.
        """
        everywhere = Half((0,) * len(order.exponent), False)
        if order.coefficients is None:
            return everywhere.opposite if constraint.allowed == POSITIVE else everywhere, None
        leading = Mul(*(c ** Rational(power) for c, power in order.coefficients))
        if constraint.allowed == WHOLE:  # a count that grows can be rounded
            is_fraction = leading.is_number and not leading.is_integer
            return (order.bounded if is_fraction else order.vanishing).opposite, None
        found = holds(need := Constraint(leading, POSITIVE), self.known)
        if found or (found is None and not self._ties(order.cell)):
            self.assume(need)
            return everywhere, None
        self.assume(Constraint(leading, NONZERO))  # or else a lower term would decide
        return (everywhere, need) if found is None else (everywhere.opposite, None)

    def _ties(self, cell: Polyhedron) -> Polyhedron:
        """The equations that hold all over a cell, beyond those that were asked for."""
        whole = next(piece for piece in self.asked if lies_in(cell, piece))
        planes = (half.boundary for half in cell)
        return tuple(chain(*(x for x in planes if lies_in(cell, x) and not lies_in(whole, x))))

    def _keep(self, kept: list[Polyhedron], lost: list[Polyhedron], constraint: Constraint) -> None:
        if not kept:
            need = {POSITIVE: "positive", WHOLE: "a whole number"}.get(constraint.allowed)
            raise SymnefError(
                f"for large {self.exponents.n} the model is valid at none of these exponents: "
                f"{constraint.value} must be {need or 'at least 0'}"
            )
        self.pieces = kept
        self._invalid += lost


def _cut(pieces: list[Polyhedron], choices: list[Polyhedron]) -> list[Polyhedron]:
    parts = ((*piece, *choice) for piece in pieces for choice in choices)
    return [irredundant(part) for part in parts if not is_empty(part)]


def _comparisons(
    conditions: Conditions, values: Mapping[str, Expr]
) -> Iterator[tuple[Expr, str, Expr, str]]:
    """Each as its two sides around its sign, and as text."""
    for condition in listed(conditions):
        if isinstance(condition, str):
            steps = read_conditions(condition, values)
        elif isinstance(condition, Relational | And) and all(
            isinstance(x, Relational) for x in And.make_args(condition)
        ):
            relations = sorted(condition.atoms(Relational), key=str)
            steps = [(x.lhs, _SIGNS[type(x)], x.rhs) for x in relations]
        elif condition is S.true:
            continue
        else:
            raise SymnefError(f"a condition is a comparison, as in '0 < b < 1', not {condition!r}")
        for left, relation, right in steps:
            sides, text = [Formula(x, values) for x in (left, right)], f"{left} {relation} {right}"
            for name in sorted({name for x in sides for name in x.names} - values.keys()):
                free = sorted(names_in(*values.values()))
                raise SymnefError(f"'{text}': the model has no '{name}'. {suggestion(name, free)}")
            yield sides[0].at(values), relation, sides[1].at(values), text
