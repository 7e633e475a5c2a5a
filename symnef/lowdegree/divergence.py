"""Where the norm diverges, and its limit below that, for a model that has limit kernels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar, cast

from sympy import (
    Add,
    And,
    Basic,
    Expr,
    Mul,
    Or,
    Pow,
    Rational,
    S,
    Symbol,
    exp,
    oo,
)
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from symnef.exact.constraints import Constraint
from symnef.exact.products import in_factors, tidy
from symnef.exact.sign_sets import NONZERO
from symnef.exact.signs import is_positive
from symnef.functions.cases import Piecewise
from symnef.lowdegree import conditions, cycles, fisher
from symnef.lowdegree.crossings import crossings, is_above, is_short
from symnef.lowdegree.finite import cases_of, finite_case, sign_of_v2, where_positive
from symnef.lowdegree.inner_products import require_formula, small_shifts
from symnef.lowdegree.large_size import for_large_size
from symnef.lowdegree.limit_kernel import LimitKernel, LimitLabels, outside
from symnef.lowdegree.proportions import Proportions
from symnef.lowdegree.uncapped import checked_entrywise
from symnef.models.blocks import Noise
from symnef.models.spiked import Spiked, symbols_in
from symnef.runtime.errors import UndecidedError

_Value = TypeVar("_Value", bound=Basic)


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
    `growing` are the symbols that tend to infinity, in proportion if there are several.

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
    growing: tuple[Expr, ...] = ()


class Analysis:
    """The kernels of a model, with the weight of its cycles, at an entrywise degree or at none."""

    def __init__(self, model: Spiked, entrywise_degree: int | None) -> None:
        if model.has_atoms:
            raise outside("its prior is listed, and labels on vertices are needed")
        self.proportions = found = Proportions(model)
        self.model = model = found.model
        self.large, self.domain = found.large, model.domain
        labels = [LimitLabels(model, k, self.large) for k in range(len(model.kinds))]
        self.kernels = [LimitKernel(model, block, labels, self.large) for block in model.blocks]
        is_symbolic = any(symbols_in(x.family, x.mean) for x in model.noises if not x.is_kin)
        self.degree = checked_entrywise(entrywise_degree, is_symbolic)
        self.information = {noise: self._information(noise) for noise in model.noises}

    def _information(self, noise: Noise) -> Expr:
        """The sum over k of c_k^2, over the square of a small offset: of a z-score, if kin."""
        if self.degree == 0 or noise.is_kin:
            return S(int(self.degree != 0))
        if self.degree is None:
            return fisher.information(noise.family, noise.mean, self.domain)
        return fisher.truncated_information(noise.family, noise.mean, self.degree)

    def _steps_of(self, kernel: LimitKernel) -> list[cycles.Step]:
        information = finite_case(self.information[kernel.noise])
        unit = S.One if kernel.noise.is_kin else kernel.variance
        return [
            cycles.Step(*ends, information, unit * kernel.strength(*ends), rows)
            for (ends, rows), square in zip(kernel.operators.items(), kernel.squares, strict=True)
            if square != 0
        ]

    @cached_property
    def steps(self) -> list[cycles.Step]:
        """Those of all blocks, where their information is finite."""
        return [step for kernel in self.kernels for step in self._steps_of(kernel)]

    @cached_property
    def spectra(self) -> list[cycles.Spectrum]:
        """Of the operator whose traces weigh the cycles."""
        return cycles.spectra(self.steps, self.large)

    def assumed(self) -> list[Constraint]:
        """What the results so far take for granted."""
        own = conditions.of_formula(self.model, self.degree or 0, is_total=False)
        return [*self.large.assumed, *own]

    def snr(self) -> Expr:
        """Below 1 exactly if the norm is bounded, in the model's own symbols."""
        return self._restored(self._snr)

    def _restored(self, value: _Value) -> _Value:
        return cast(_Value, value.xreplace(self.proportions.ratios))

    @cached_property
    def _snr(self) -> Expr:
        unbounded = [x for x in self.kernels if self.information[x.noise].has(oo)]
        cases = []
        for kernel in (x for x in unbounded if x.has_cycles):  # any kernel but 0 makes snr infinite
            self._assume_cycles(kernel)
            if (information := self.information[kernel.noise]) is oo:
                return oo
            cases.append(cases_of(information)[0][1])
        for kernel in (x for x in unbounded if not x.has_cycles):
            self._require_unseen(kernel)
        largest = cycles.largest_eigenvalue(self.spectra, self.domain)
        return Piecewise((largest, And(*cases)), (oo, True)) if cases else largest

    def _assume_cycles(self, kernel: LimitKernel) -> None:
        size = self.large.written(kernel.gain * kernel.variance * Add(*kernel.squares))
        if conditions.is_always_zero(size, self.domain):
            raise kernel.outside("its kernel is 0, in noise of infinite Fisher information")
        self.large.assumed.append(Constraint(size, NONZERO))

    def _require_unseen(self, kernel: LimitKernel) -> None:
        """Refuse a block with no cycles whose infinite information may show its signal."""
        noise, spikes = kernel.noise, kernel.block.signal.values()
        is_finite = sign_of_v2(self.model, noise) < 0
        if is_finite and not all(conditions.is_always_zero(x, self.domain) for x in spikes):
            raise kernel.outside("a polynomial that is 0 on the noise detects any small shift")
        if kernel.has_trees:
            raise kernel.outside(
                "its kernel is 0, but a mean of its signal shows at any size in noise of "
                "infinite Fisher information; give an entrywise degree"
            )

    def _needs_entrywise_degree(self) -> Boolean:
        if self.degree is not None or self._snr is oo:
            return S.false
        return Or(*(self._shows_squares(x) for x in self.kernels if not x.noise.is_kin))

    def _shows_squares(self, kernel: LimitKernel) -> Boolean:
        """Some n^2 observations on pairs have E x^2 of order 1/n, which [x^2] tau-hat_k sees."""
        is_single = kernel.arity == 1 and kernel.has_paths
        if not is_single and not (kernel.arity == 2 and kernel.has_cycles):
            return S.false
        gap = fisher.curvature_gap(kernel.noise.family, kernel.noise.mean)
        if found := is_positive(gap, self.domain):
            return S.false
        if is_single:
            raise kernel.outside(
                "the square of its signal may show at any size in gamma noise of shape 4 or less; "
                "give an entrywise degree"
            )
        if len(self.kernels) > 1:
            self._assume_cycles(kernel)
        if found is False:
            return S.true
        if gap.is_number:
            raise UndecidedError(f"could not tell whether {gap} is positive")
        constant, rest = gap.as_coeff_Add()
        return rest <= -constant

    def limit(self, written: Callable[[Expr], Expr] = lambda x: x) -> Expr | None:
        """The limit while snr < 1: a product over cycles, and over what is no cycle of T.

        Each strength in it is `written` first.
        """
        if self.degree == 0:
            return S.One
        for kernel in self.kernels:
            if kernel.has_paths or self.information[kernel.noise] is oo:
                return None
        if not all(x.is_plain for x in self.spectra):
            return None
        own = [x for kernel in self.kernels if (x := self._of_block(kernel, written)) is not None]
        if len(own) < len(self.kernels):
            return None
        exponent = tidy(Add(*own) - Add(*(written(tidy(x.trace)) for x in self.steps)) / 2)
        eigenvalues = [
            (written(tidy(part.scaled(x))), times)
            for part in self.spectra
            for x, times in part.values.items()
        ]
        short = all(is_short(b) or b.free_symbols for b, _ in eigenvalues)
        factors = (Pow(1 - b, -S.Half * times, evaluate=short) for b, times in eigenvalues)
        return Mul(exp(exponent), *factors, evaluate=short)

    def _of_block(self, kernel: LimitKernel, written: Callable[[Expr], Expr]) -> Expr | None:
        """The limit of the sum of (E c_k)^2 over k and the observations, less false cycles.

        T counts an observation on a pair, taken twice, as a cycle of length 2.
        """
        noise, large, half = kernel.noise, self.large, Rational(kernel.arity, 2)
        second = large.written(kernel.gain * kernel.squares[0]) if kernel.arity == 2 else S.Zero
        if noise.is_kin:
            first = written(tidy(kernel.share * large.limit(kernel.squared_z(kernel.bias, half))))
            double = S.Zero if self.degree == 1 else 1 + large.limit(noise.family.v2)
            return first + (double - 1) * kernel.share * written(second) ** 2 / 2
        mean, square = (
            large.limit(kernel.size**half * kernel.bias),
            written(second) * kernel.variance,
        )
        if self.degree is not None:
            frame = noise.family.frame(noise.mean, mean, square)
            x, y = map(frame.field.convert, (mean, square))
            rows = fisher.low_coefficients(frame, self.degree)
            single = in_factors(
                frame.field, sum((a * x + b * y) ** 2 / norm for a, b, norm in rows)
            )
        elif shifts := small_shifts(noise):
            F, H, G = shifts
            single = F * mean**2 + 2 * H * mean * square + G * square**2
        else:
            return None
        return kernel.share * (single - (self.information[noise] * square) ** 2 / 2)

    def threshold(self) -> Threshold:
        found = self._solved(snr := self._snr)

        def written(x: Expr) -> Expr:
            share = tidy(x / snr)
            return x if share.free_symbols & symbols_in(*self.model.spikes) else share * SNR

        is_free = all(x.name != SNR.name for x in self.model.free_symbols)
        serves = found.limit is not None and is_free and snr.free_symbols and not snr.is_Piecewise
        in_snr, restored = self.limit(written) if serves else found.limit, self._restored
        return replace(
            found,
            snr=restored(snr),
            solutions=tuple(map(restored, found.solutions)),
            limit=None if found.limit is None else restored(found.limit),
            needs_entrywise_degree=restored(found.needs_entrywise_degree),
            admissible=tuple(map(restored, found.admissible)),
            conditions=tuple(map(restored, found.conditions)),
            limit_in_snr=None if in_snr is None else restored(in_snr),
            growing=tuple(self.proportions.growing),
        )

    def _solved(self, snr: Expr) -> Threshold:
        """With snr = 1 solved for the first symbol of the signal that allows it."""
        in_signal = symbols_in(*self.model.spikes)
        ranked = sorted(
            symbols_in(finite_case(snr)) - set(self.proportions.ratios),
            key=lambda s: (s not in in_signal, s.name != "lamda", s.name),
        )
        rest = None if is_above(snr, self.domain) else self.limit(), self._needs_entrywise_degree()
        assumed = tuple(conditions.stated(self.assumed(), self.domain))
        for symbol in ranked:
            if found := crossings(snr, symbol, self.large):
                return Threshold(snr, symbol, tuple(found), *rest, tuple(found.values()), assumed)
        return Threshold(snr, None, (), *rest, (), assumed)


def uncapped_limit(model: Spiked, entrywise_degree: int | None) -> tuple[Expr, list[Constraint]]:
    """The limit in n of the norm with no cap on the total degree, and what it assumes.

    It is at least the limit that takes n first, and is known to equal it only for two equally
    likely labels seen in pairs, whose overlap has Gaussian tails. Elsewhere rare large overlaps may
    dominate.
    """
    if entrywise_degree is None:
        require_formula(model, "the untruncated norm")
    for_large_size(model)  # a limit, unlike a threshold, has one growing symbol
    analysis = Analysis(model, entrywise_degree)
    if is_above(snr := analysis.snr(), model.domain):
        return oo, analysis.assumed()
    is_fair = [w for w in model.shares if w != 0] == [S.Half] * 2 and len(model.kinds) == 1
    is_fair = is_fair and model.arity <= 2
    if not (is_fair or entrywise_degree == 0) or (limit := analysis.limit()) is None:
        raise UndecidedError(
            "with no cap on the total degree, the limit is known only above the threshold, or "
            "for two equally likely labels seen in pairs (in untruncated sech noise, for r = 1). "
            "Give a total degree; or ask for the threshold, which lets n grow before the degree"
        )
    return where_positive([1 - snr], lambda: limit, model.domain), analysis.assumed()
