"""Comparing the two sides of a claim about a family, and turning a difference into a verdict."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from math import perm
from operator import add
from typing import NamedTuple, cast

from sympy import Add, Expr, Mul, S, Symbol, diff, sympify

from symnef.exact.fields import Field, cancels
from symnef.exact.operands import substituted
from symnef.exact.polynomials import Polynomial, Scalar
from symnef.exact.products import in_factors
from symnef.exact.signs import is_zero
from symnef.exact.whole_polynomials import WholePolynomials
from symnef.families.frames import Frame, Kind, require_room
from symnef.language.settings import Setting, substitute
from symnef.runtime.progress import degrees
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.results import Exact, listing, refuted
from symnef.verifier.witness import domain_of, find_witness


def one_case(setting: Setting) -> tuple[Setting, str] | None:
    """The setting at admissible numbers, if some are found, and those numbers in words."""
    family, mu = setting.family, setting.mean
    if (point := find_witness(mu, mu + 1, family, [mu])) is None:
        return None
    values = {symbol.name: point[symbol] for symbol in sorted(point, key=str)}
    case = Setting(setting.name, substitute(family, values), substitute(mu, values))
    return case, listing(values)


def fresh(name: str, setting: Setting) -> Symbol:
    """A symbol called `name`, with a number added if the family already uses that name."""
    names = (f"{name}{n or ''}" for n in range(len(setting.names) + 1))
    return Symbol(next(name for name in names if name not in setting.names))


def difference(
    setting: Setting,
    at: Mapping[str, Exact],
    left: Exact,
    right: Exact,
    detail: str = "",
    means: Sequence[Expr] = (),
) -> Outcome | None:
    """None if two expressions are equal. They refute only where admissible values tell them apart.

    `means` are the symbols that are means of the family, beside the setting's own.
    """
    left, right = cast(Expr, sympify(left)), cast(Expr, sympify(right))
    field = Field([left, right])
    sides = field.convert(left), field.convert(right)
    if sides[0] == sides[1]:
        return None
    if not field.has_radicals:
        left, right = (cast(Expr, in_factors(field, side)) for side in sides)
    witness = find_witness(left, right, setting.family, [setting.mean, *means])
    if witness is None:
        if is_zero(left - right, domain_of(setting.family, [setting.mean, *means])):
            return None
        where = "".join(f"{name} = {value}, " for name, value in at.items())
        reason = "the sides do not cancel, yet no admissible values were found that tell them apart"
        return Outcome(Verdict.UNDECIDED, f"{where and 'at '}{where}{reason}")
    if witness:
        detail = "; ".join(filter(None, [detail, f"the sides differ at {listing(witness)}"]))
    return refuted(at, left, right, detail)


class Equation(NamedTuple):
    """Two closed forms that should be equal, and the words for that."""

    text: str
    left: Expr
    right: Expr

    def cancels(self) -> bool:
        try:
            return cancels(self.left - self.right)
        except ZeroDivisionError:
            return False


def first_difference(
    setting: Setting, equations: Iterable[Equation], means: Sequence[Expr] = ()
) -> Outcome | None:
    """None if each equation holds."""
    doubtful = (equation for equation in equations if not equation.cancels())
    outcomes = (difference(setting, {}, x.left, x.right, x.text, means) for x in doubtful)
    return next(filter(None, outcomes), None)


def log_derivative(product: Expr, variable: Symbol) -> Expr:
    """f'/f for a closed form, factor by factor, so that no high power is multiplied out."""
    if product.is_Mul:
        return Add(*(log_derivative(factor, variable) for factor in Mul.make_args(product)))
    base, power = product.as_base_exp()
    if base is S.Exp1:
        return diff(power, variable)
    if power != 1 and not power.has(variable):
        return power * log_derivative(base, variable)
    return product.diff(variable) / product


def _multiples(frame: Frame) -> list[Expr] | None:
    """The numbers in V, if the mean is 0 and each coefficient is one times at most a symbol."""
    parts = [frame.field.express(w).as_coeff_Mul() for w in frame.variance.coeffs()]
    is_generic = not frame.mean and all(x.is_Symbol or x == 1 for _, x in parts)
    return [number for number, _ in parts] if is_generic else None


class Workbench:
    """A setting in the coordinates that suit a check, with the way back to the user's.

    With rational data the frame is the one that gives users their polynomials. Otherwise it is
    the generic one, in y - mu, V, V' and v2, of which theirs are substitution instances.
    """

    def __init__(self, setting: Setting, order: int, held: int, *, divides: bool = False) -> None:
        """The check keeps `held` rows at a time. Unless it `divides`, scalars may be whole."""
        self.setting, self.order = setting, order
        frame, self._meaning, self._origin = setting.family.frame(setting.mean), {}, S.Zero
        if not frame.field.is_rational and _multiples(frame) is None:
            (frame, self._meaning), self._origin = frame.generic(), setting.mean
        require_room(frame.rows("p"), order, held)
        field, numbers = frame.field, _multiples(frame)
        if numbers and all(x.is_Integer for x in numbers) and not (divides or field.is_rational):
            V = [*map(field.express, frame.variance.coeffs())]
            frame = Frame.over(WholePolynomials(field.generators), V, S.Zero)
        self.frame = frame

    def degrees(self, label: str) -> Iterator[int]:
        return degrees(self.order, f"{label}, {self.setting.name}")

    def rows(self, kind: Kind) -> Iterator[Polynomial]:
        return self.frame.rows(kind)

    def value(self, scalar: Scalar) -> Expr:
        """A scalar in the user's symbols."""
        return substituted(self.frame.field.express(self.frame.field.zero + scalar), self._meaning)

    def at(self, polynomial: Polynomial, point: Expr) -> Expr:
        """A polynomial at a sympy expression, in the user's symbols."""
        return Add(*(self.value(c) * point**n for n, c in enumerate(polynomial.coeffs())))

    def at_y(self, polynomial: Polynomial, y: Expr) -> Expr:
        """The same for a polynomial in the frame's variable, given the user's y."""
        return self.at(polynomial, y - self._origin)

    def compare(
        self, at: Mapping[str, Exact], left: Scalar, right: Scalar, detail: str = ""
    ) -> Outcome | None:
        """None if the scalars are equal, here or once the user's symbols are put in."""
        if left == right:
            return None
        return difference(self.setting, at, self.value(left), self.value(right), detail)

    def compare_rows(
        self, k: int, left: Polynomial, right: Polynomial, kind: Kind, detail: str = ""
    ) -> Outcome | None:
        """The same for two candidates for p_k(y) or for tau_k(x)."""
        if left == right:
            return None
        point = fresh("y" if kind == "p" else "x", self.setting)
        evaluate = self.at_y if kind == "p" else self.at
        sides = evaluate(left, point), evaluate(right, point)
        return difference(self.setting, {"k": k}, *sides, detail)

    def long_division(self, kind: Kind) -> Iterator[tuple[Polynomial, Polynomial]]:
        """Each row, and what G' = P (G/Q) makes of the rows before it.

        G/Q is found by dividing the series, not by the recurrence that made the rows.
        """
        P, Q = self.frame.equation(kind, self.frame.y)
        quotient: deque[Polynomial] = deque(maxlen=max(len(P), len(Q)))  # of G/Q, latest first
        expected = self.frame.field.polynomial([1])
        for k, row in enumerate(self.rows(kind)):
            yield row, expected
            known = (
                x * (q * -perm(k, j))
                for j, (x, q) in enumerate(zip(quotient, Q[1:], strict=False), 1)
            )
            quotient.appendleft(sum(known, row))
            parts = (
                x * (p * perm(k, j)) for j, (x, p) in enumerate(zip(quotient, P, strict=False))
            )
            expected = reduce(add, parts)

    def monic(self, k: int, row: Polynomial) -> Outcome | None:
        """None if the row is monic of degree k."""
        for power in range(k, max(k, row.degree()) + 1):
            detail = f"the coefficient of y^{power} in p_{k}"
            if found := self.compare({"k": k}, row[power], int(power == k), detail):
                return found
        return None
