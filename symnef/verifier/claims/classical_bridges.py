"""The bridges to the classical polynomials: what `rewrite("classical")` gives users is p_k.

The left side comes from V. The right side comes from DLMF's explicit sums, which use no recurrence.
"""

from collections.abc import Callable, Iterable, Iterator
from math import factorial
from typing import cast

from flint import fmpq
from sympy import Dummy, Expr, Piecewise, S, Symbol, assoc_laguerre, hermite_prob, laguerre
from sympy.logic.boolalg import Boolean

from symnef.exact.fields import Field
from symnef.exact.operands import substituted
from symnef.exact.polynomials import Scalar
from symnef.families.basic import Binomial
from symnef.families.family import MEAN, Family
from symnef.families.frames import Frame, require_room
from symnef.functions.classical import Hypergeometric, binomial_sum
from symnef.language.settings import Setting
from symnef.proving.failures import OutOfReach
from symnef.runtime.errors import SymnefError
from symnef.runtime.progress import degrees
from symnef.verdicts.outcomes import Outcome, Verdict
from symnef.verifier.claim import Claim
from symnef.verifier.comparison import difference, fresh, one_case
from symnef.verifier.generic_families import its_law
from symnef.verifier.recurrences_in_use import P_IN_USE
from symnef.verifier.stating import Assertion, Forms

ExplicitSum = Callable[[Field, int, tuple[Expr, ...]], Scalar]


def _hermite(field: Field, n: int, arguments: tuple[Expr, ...]) -> Scalar:
    """He_n(x), by DLMF 18.5.13 and 18.7.12."""
    x = field.convert(arguments[0])
    square, total, coefficient = x * x, field.zero, fmpq(1)
    for j in range(n // 2 + 1):
        total = total * square + coefficient
        coefficient *= fmpq(-(n - 2 * j) * (n - 2 * j - 1), 2 * (j + 1))
    return total * x if n % 2 else total


def _laguerre(field: Field, n: int, arguments: tuple[Expr, ...]) -> Scalar:
    """L_n^(alpha)(x), by DLMF 18.5.12."""
    alpha, x = map(field.convert, arguments)
    return binomial_sum(n, -x, 0, alpha + 1, 1) / factorial(n)


class _Bridge:
    """One branch of a bridge: a factor times a classical polynomial, both with a symbolic k."""

    def __init__(self, form: Expr, k: Expr) -> None:
        (polynomial,) = form.atoms(Hypergeometric, hermite_prob, laguerre, assoc_laguerre)
        self.name = type(polynomial).__name__
        self._k, self._factor = k, form.xreplace({polynomial: S.One})
        self._degree, *rest = cast(tuple[Expr, ...], polynomial.args)
        self._definition: ExplicitSum
        if isinstance(polynomial, Hypergeometric):
            self._definition, self.arguments = polynomial.scalar, polynomial.steps(*rest)
            self._factor *= polynomial.scale(*rest) ** self._degree
        elif isinstance(polynomial, hermite_prob):
            self._definition, self.arguments = _hermite, tuple(rest)
        else:
            self._definition, self.arguments = _laguerre, (S.Zero, *rest)[-2:]

    def factor(self, k: int) -> Expr:
        return substituted(self._factor, {self._k: S(k)})

    def value(self, field: Field, k: int) -> Scalar:
        degree = int(cast(Expr, self._degree.xreplace({self._k: S(k)})))
        return self._definition(field, degree, self.arguments) * field.convert(self.factor(k))


def classical(setting: Setting, order: int) -> Outcome:
    setting, where = _with_a_law(setting)
    family, mu, y = setting.family, setting.mean, fresh("y", setting)
    symbol = Dummy("k", integer=True, nonnegative=True)
    form = family.p(symbol, y, mu).rewrite("classical")
    pieces = (
        cast(Iterable[tuple[Expr, Boolean]], form.args)
        if isinstance(form, Piecewise)
        else [(form, S.true)]
    )
    bridges = [(_Bridge(piece, symbol), condition) for piece, condition in pieces]

    def bridge_at(k: int) -> _Bridge:
        return next(bridge for bridge, condition in bridges if condition.xreplace({symbol: S(k)}))

    # A factor is a product of powers, so its first values hold all of its indeterminates.
    parts = [x for bridge, _ in bridges for x in bridge.arguments]
    frame = family.frame(mu, y, *parts, *(bridge_at(k).factor(k) for k in range(3)))
    field, used = frame.field, {}
    require_room(_rows(frame, y), order, 12)
    for k, row in zip(degrees(order, f"classical, {setting.name}"), _rows(frame, y), strict=False):
        bridge = bridge_at(k)
        used[bridge.name], value = None, bridge.value(field, k)
        if row != value:
            sides = field.express(row), field.express(value)
            if found := difference(setting, {"k": k}, *sides):
                return found
    return Outcome(Verdict.VERIFIED, " and ".join(used) + where)


def _rows(frame: Frame, y: Expr) -> Iterator[Scalar]:
    return frame.rows("p", frame.field.convert(y))


def _with_a_law(setting: Setting) -> tuple[Setting, str]:
    """The setting itself or, where its symbols leave the family of Table 1 open, one case of it."""
    family, mu = setting.family, setting.mean
    family.require_quadratic("a classical form")
    try:
        family.classify(mu)
    except SymnefError:
        case, where = one_case(setting) or (setting, "")
        if not where:
            raise
        return case, f", at {where} only"
    return setting, ""


def _bridged(setting: Setting) -> list[Family]:
    if not (laws := its_law(setting)):
        raise OutOfReach("the symbols leave the law open")
    basic = setting.family.classify(setting.mean).family
    if isinstance(basic, Binomial) and basic.m.is_number:
        raise OutOfReach("the form changes past degree m; leave m a symbol")
    return laws


def _form(family: Family) -> Forms:
    k = Symbol("k", integer=True, nonnegative=True)
    return {"form": family.p(k, Symbol("y"), MEAN).rewrite("classical")}


CLAIMS = (
    Claim(
        name="classical",
        statement="p_k is a multiple of the Hermite, Charlier, Laguerre, Krawtchouk, Meixner or "
        "Meixner-Pollaczek polynomial",
        typeset=(
            r"Each $p_k$ is a multiple of the Hermite, Charlier, Laguerre, Krawtchouk, Meixner or "
            r"Meixner-Pollaczek polynomial"
        ),
        assertions=(
            Assertion(
                "p(k, y) = form", 'form is family.p(k, y, mu).rewrite("classical")', _form, _bridged
            ),
            P_IN_USE,
        ),
        source="Section 3.1; DLMF 18.5 and 18.20",
        section="3.1.7",
        check=classical,
    ),
)
