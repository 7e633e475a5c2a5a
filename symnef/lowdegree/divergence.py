"""Where the norm diverges, and its limit below that, for a model that has a limit kernel."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from sympy import (
    Add,
    And,
    Expr,
    Integral,
    Max,
    Mul,
    Piecewise,
    Poly,
    Pow,
    Rational,
    S,
    Symbol,
    default_sort_key,
    exp,
    oo,
    roots,
)
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symnef.exact.constraints import Constraint
from symnef.exact.products import in_factors, product
from symnef.exact.sign_sets import ANY, NONNEGATIVE, NONZERO, POSITIVE
from symnef.exact.signs import is_positive, is_zero
from symnef.lowdegree import conditions, fisher
from symnef.lowdegree.asymptotics import tidy
from symnef.lowdegree.finite import cases_of, finite_case, sign_of_v2, where_positive
from symnef.lowdegree.inner_products import require_formula, small_shifts
from symnef.lowdegree.limit_kernel import LimitKernel, outside
from symnef.lowdegree.uncapped import checked_entrywise
from symnef.models.priors import Labels
from symnef.models.spiked import Spiked, radicands, symbols_in
from symnef.runtime.errors import UndecidedError

_SHORT_BITS = 500


SNR = Symbol("snr")


@dataclass(frozen=True)
class Threshold:
    """As n and then the total degree tend to infinity, the norm is bounded exactly if snr < 1.

    `solutions` are the values of `symbol` at which snr = 1; of a pair +x and -x, the positive.
    Each counts where its entry in `admissible`, which is true or a condition, holds.
    `limit` is the limit of the squared norm while snr < 1, or None if no closed form is known.
    `limit_in_snr` is the same, written with a symbol snr where that serves.

    `needs_entrywise_degree` is true, or a condition, where single observations make the norm
    diverge at any snr. It is then bounded at each entrywise degree if snr < 1, and not if snr > 1.
    `conditions` are the relations that all of this takes for granted.

    >>> from symnef import Model
    >>> found = Model.load("wigner").threshold()
    >>> found.snr, found.symbol, found.solutions, found.limit
    (lamda**2, lamda, (1,), exp(-lamda**2/2)/sqrt(1 - lamda**2))
    >>> Model.load("wigner", family="gamma", subs={"mu": 1}).threshold().needs_entrywise_degree
    alpha <= 4
    """

    snr: Expr
    symbol: Symbol | None
    solutions: tuple[Expr, ...]
    limit: Expr | None
    needs_entrywise_degree: Boolean
    admissible: tuple[Boolean, ...] = ()
    conditions: tuple[Relational, ...] = ()
    limit_in_snr: Expr | None = None


class Analysis:
    """The kernel of a model, with its eigenvalues, at an entrywise degree or at none."""

    def __init__(self, model: Spiked, entrywise_degree: int | None) -> None:
        self.model, self.kernel = model, LimitKernel(model)
        self.large, self.domain = self.kernel.large, model.domain
        family, mean = model.family, model.null_means[0]
        is_symbolic = not model.is_kin and bool(family.free_symbols | mean.free_symbols)
        self.degree = degree = checked_entrywise(entrywise_degree, is_symbolic)
        unit, self.eigenvalues = self.kernel.spectrum()
        self.strength = self.large.written(self.kernel.gain * unit**2)
        if degree == 0 or model.is_kin:
            self.information, self.factor = S(int(degree != 0)), self.strength
        else:
            if degree is None:
                self.information = fisher.information(family, mean, self.domain)
            else:
                self.information = fisher.truncated_information(family, mean, degree)
            self.factor = tidy(self.strength * self.kernel.variance)

    def assumed(self) -> list[Constraint]:
        """What the results so far take for granted."""
        own = conditions.of_formula(self.model, self.degree or 0, is_total=False)
        return [*self.large.assumed, *own]

    def snr(self) -> Expr:
        """The largest squared eigenvalue of the kernel, times F_D for additive noise."""
        if not self.eigenvalues:
            is_shifted = (not conditions.is_always_zero(x, self.domain) for x in self.model.spikes)
            if self.information is oo and sign_of_v2(self.model) < 0 and any(is_shifted):
                raise outside("a polynomial that is 0 on the noise detects any small shift")
            if self.information.has(oo) and self.kernel.has_trees:
                raise outside(
                    "its kernel is 0, but a mean of its signal shows at any size in noise of "
                    "infinite Fisher information; give an entrywise degree"
                )
            return S.Zero
        squares = {x**2 if x.is_number else tidy(x**2) for x in self.eigenvalues}
        largest = product([self.factor, _largest(squares, self.domain)])
        if self.information.has(oo):  # any kernel but 0 makes snr infinite
            size = self.factor * Add(*squares)
            if conditions.is_always_zero(size, self.domain):
                raise outside("its kernel is 0, in noise of infinite Fisher information")
            self.large.assumed.append(Constraint(size, NONZERO))

        def scaled(F: Expr) -> Expr:
            return oo if F is oo else product([F, largest])

        information = self.information
        if information.is_Piecewise:
            return Piecewise(*((scaled(F), case) for F, case in cases_of(information)))
        return scaled(information)

    def _needs_entrywise_degree(self) -> Boolean:
        """Each of the n^2/2 observations has E x^2 of order 1/n, which [x^2] tau-hat_k sees."""
        model = self.model
        if (
            model.is_kin
            or self.degree is not None
            or not self.eigenvalues
            or self.information is oo
        ):
            return S.false
        gap = fisher.curvature_gap(model.family, model.null_means[0])
        if (found := is_positive(gap, self.domain)) is not None:
            return S.false if found else S.true
        if gap.is_number:
            raise UndecidedError(f"could not tell whether {gap} is positive")
        constant, rest = gap.as_coeff_Add()
        return rest <= -constant

    def limit(self, written: Callable[[Expr], Expr] = lambda x: x) -> Expr | None:
        """The limit while snr < 1: a product over cycles of length 3 or more, and single edges.

        Each strength in it is `written` first.
        """
        model, kernel, degree = self.model, self.kernel, self.degree
        assert isinstance(model.prior, Labels)
        if degree == 0:
            return S.One
        is_open = degree is None and not model.is_kin and not small_shifts(model.noises[0])
        if is_open or model.prior.counts or kernel.has_paths or self.information is oo:
            return None
        spectrum = list(self.eigenvalues.items())
        if not all(x.is_Rational for x, _ in spectrum) and len(spectrum) > 2:
            return None
        pairs = [
            (written(tidy(self.information * self.factor * x * y)), i * j)
            for x, i in spectrum
            for y, j in spectrum
        ]
        short_cycles = Add(*((b / 2 + b**2 / 4) * times for b, times in pairs))
        second_moment = written(self.strength * Add(*(x**2 * i for x, i in spectrum)))
        exponent = tidy(self._single_edges(second_moment, written) / 2 - short_cycles)
        short = all(_is_short(b) or b.free_symbols for b, _ in pairs)
        cycles = (Pow(1 - b, -S.Half * times, evaluate=short) for b, times in pairs)
        return Mul(exp(exponent), *cycles, evaluate=short)

    def _single_edges(self, second_moment: Expr, written: Callable[[Expr], Expr]) -> Expr:
        """The limit of the sum over k of (n E c_k)^2, given that of n E z^2."""
        model, kernel = self.model, self.kernel
        if model.is_kin:
            v = self.large.limit(model.family.v2)
            double = 0 if self.degree == 1 else (1 + v) * second_moment**2 / 2
            return written(self.large.limit(kernel.squared_z(kernel.bias, S.One))) + double
        moments = self.large.limit(kernel.vertices * kernel.bias), second_moment * kernel.variance
        if self.degree is None and (shifts := small_shifts(model.noises[0])):
            (first, second), (_, H, G) = moments, shifts
            return self.information * first**2 + 2 * H * first * second + G * second**2
        frame = model.family.frame(model.null_means[0], *moments)
        first, second = map(frame.field.convert, moments)
        rows = fisher.low_coefficients(frame, self.degree or 0)
        return in_factors(
            frame.field, sum((a * first + b * second) ** 2 / norm for a, b, norm in rows)
        )

    def threshold(self) -> Threshold:
        found = self._solved(snr := self.snr())
        if found.limit is None or snr.is_Piecewise or not snr.free_symbols:
            return replace(found, limit_in_snr=found.limit)

        def written(x: Expr) -> Expr:
            share = tidy(x / snr)
            return x if share.free_symbols & symbols_in(*self.model.spikes) else share * SNR

        is_free = all(x.name != SNR.name for x in self.model.free_symbols)
        return replace(found, limit_in_snr=self.limit(written) if is_free else found.limit)

    def _solved(self, snr: Expr) -> Threshold:
        """With snr = 1 solved for the first symbol of the signal that allows it."""
        finite = finite_case(snr)
        in_signal = symbols_in(*self.model.spikes)
        ranked = sorted(
            symbols_in(finite), key=lambda s: (s not in in_signal, s.name != "lamda", s.name)
        )
        rest = None if _is_above(snr, self.domain) else self.limit(), self._needs_entrywise_degree()
        assumed = tuple(conditions.stated(self.assumed(), self.domain))
        for symbol in ranked:
            found = {
                x: case
                for arm in _arms(finite)
                for x in _solve(arm, symbol, self.domain)
                if (case := self._admits(symbol, x, arm, snr)) is not S.false
            }
            if found:
                return Threshold(snr, symbol, tuple(found), *rest, tuple(found.values()), assumed)
        return Threshold(snr, None, (), *rest, (), assumed)

    @cached_property
    def _large_domain(self) -> list[Constraint]:
        """The model's domain once n is large, as far as that is known."""
        found = []
        for c in self.domain:
            if c.value.has(self.kernel.n):
                with suppress(UndecidedError):
                    found += self.large.eventually([c] if c.allowed <= ANY else [])
            else:
                found.append(c)
        return list(dict.fromkeys(part for c in found for part in conditions.by_factors(c, found)))

    def _admits(self, symbol: Symbol, value: Expr, arm: Expr, snr: Expr) -> Boolean:
        """Where the value is real, keeps the model valid for large n, and has `arm` as its snr."""
        if not value.has(Integral) and value.is_extended_real is False:
            return S.false
        domain = self._large_domain
        needs = [c for c in domain if c.value.has(symbol)]
        needs += [Constraint(1 - x, NONNEGATIVE) for x in _arms(finite_case(snr)) if x != arm]
        if snr.is_Piecewise:
            needs += [
                Constraint(x.gts - x.lts, POSITIVE) for x in And.make_args(cases_of(snr)[0][1])
            ]
        needs = [Constraint(c.value.subs(symbol, value), c.allowed) for c in needs]
        if any(c.value.has(S.ComplexInfinity, S.NaN) for c in needs):
            return S.false
        domain = [c for c in domain if not c.value.has(symbol)]
        return conditions.all_of([*needs, *radicands([value])], domain)


def _largest(squares: Iterable[Expr], domain: Sequence[Constraint]) -> Expr:
    """Their maximum, without those that are shown to be no larger than another."""
    kept: list[Expr] = []
    for x in sorted(squares, key=default_sort_key):
        if not any(is_positive(x - other, domain) is False for other in kept):
            kept = [*(other for other in kept if is_positive(other - x, domain) is not False), x]
    return Max(*kept, evaluate=False) if len(kept) > 1 else kept[0]


def _is_short(value: Expr) -> bool:
    """Whether sympy can take a root of it quickly: it first searches the number for factors."""
    number = value.as_coeff_Mul(rational=True)[0]
    return isinstance(number, Rational) and (number.p * number.q).bit_length() <= _SHORT_BITS


def _arms(snr: Expr) -> list[Expr]:
    """snr for each eigenvalue that may be the largest."""
    for largest in Mul.make_args(snr):
        if isinstance(largest, Max):
            arms = (snr.xreplace({largest: square}) for square in largest.args)
            return [arm for arm in arms if isinstance(arm, Expr)]
    return [snr]


def _is_above(snr: Expr, domain: Sequence[Constraint]) -> bool:
    """Whether snr is known to be 1 or more."""
    return snr is oo or any(is_positive(1 - arm, domain) is False for arm in _arms(snr))


def _solve(snr: Expr, symbol: Symbol, domain: Sequence[Constraint]) -> list[Expr]:
    rest, power = snr.as_coeff_exponent(symbol)
    if power.is_Rational and power and not rest.has(symbol):
        if is_zero(rest, domain) is not False and not rest.has(Integral):
            return []
        return [Pow(1 / rest, 1 / power, evaluate=power**2 == 1 or _is_short(rest))]
    if not snr.has(symbol) or not snr.is_rational_function(symbol):
        return []
    polynomial = Poly((snr - 1).as_numer_denom()[0], symbol)
    if polynomial.degree() > 2 or is_zero(polynomial.LC(), domain) is not False:
        return []
    return roots(polynomial, multiple=True)


def uncapped_limit(model: Spiked, entrywise_degree: int | None) -> tuple[Expr, list[Constraint]]:
    """The limit in n of the norm with no cap on the total degree, and what it assumes.

    It is at least the limit that takes n first, and is known to equal it only for two equally
    likely labels, whose overlap has Gaussian tails. Elsewhere rare large overlaps may dominate.
    """
    if entrywise_degree is None:
        require_formula(model, "the untruncated norm")
    analysis = Analysis(model, entrywise_degree)
    if _is_above(snr := analysis.snr(), model.domain):
        return oo, analysis.assumed()
    assert isinstance(model.prior, Labels)
    is_fair = [w for w in model.prior.shares if w != 0] == [S.Half] * 2
    if not (is_fair or entrywise_degree == 0) or (limit := analysis.limit()) is None:
        raise UndecidedError(
            "with no cap on the total degree, the limit is known only above the threshold, or "
            "for two equally likely labels (in untruncated sech noise, for r = 1). Give a total "
            "degree; or ask for the threshold, which lets n grow before the degree"
        )
    return where_positive([1 - snr], lambda: limit, model.domain), analysis.assumed()
