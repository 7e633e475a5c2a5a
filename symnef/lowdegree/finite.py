"""Norms with no cap on the total degree: entrywise, or untruncated (Theorem 3.11).

Each is E prod_T phi_T^N_T with a number for each phi_T: a finite sum over two draws of the prior.
"""

from collections.abc import Callable, Iterable
from math import prod
from typing import Any

from flint import arb, ctx, fmpq
from sympy import Add, And, Expr, Mul, S, exp, oo
from sympy.logic.boolalg import Boolean

from symnef.exact import powers
from symnef.exact.balls import enclose
from symnef.exact.fields import Field
from symnef.exact.precision import working_bits
from symnef.exact.products import in_factors
from symnef.exact.signs import Domain, is_positive, sign
from symnef.exact.sizes import measure
from symnef.exact.to_sympy import rational
from symnef.families.basic import Binomial
from symnef.functions.cases import Piecewise
from symnef.lowdegree.channels import Channel, Tally
from symnef.lowdegree.coordinate_channel import CoordinateChannel
from symnef.lowdegree.count_lines import Counts
from symnef.lowdegree.enclosures import expected_product, guard_bits
from symnef.lowdegree.engines.atoms import atom_law
from symnef.lowdegree.gradings import Grading
from symnef.lowdegree.inner_products import possible_spikes, variance_gap
from symnef.lowdegree.pairs import Pairs
from symnef.lowdegree.scalar_arithmetic import common_denominator, shortened, transfer
from symnef.models.blocks import Noise
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError, TooLargeError, UndecidedError
from symnef.runtime.progress import tracked

MAX_EXACT_BITS = 2**22
MAX_EXACT_FACTORS = 50_000


def where_positive(gaps: Iterable[Expr], value: Callable[[], Expr], domain: Domain = None) -> Expr:
    """`value()` if each gap is positive, and otherwise infinity; by cases if symbols decide."""
    open_gaps = []
    for gap in gaps:
        if (found := is_positive(gap, domain)) is False:
            return oo
        open_gaps += [] if found else [gap]
    for number in (gap for gap in open_gaps if gap.is_number):
        raise UndecidedError(f"could not tell whether {number} is positive")
    return Piecewise((value(), And(*(gap > 0 for gap in open_gaps))), (oo, True))


def finite_case(value: Expr) -> Expr:
    """The formula in what `where_positive` gave, without its conditions."""
    return cases_of(value)[0][0]


def cases_of(value: Expr) -> list[tuple[Expr, Boolean]]:
    """Each formula in what `where_positive` gave, with its condition."""
    pairs: Any = value.args  # sympy types the parts of a Piecewise only as Basic
    return [(x.expr, x.cond) for x in pairs] if value.is_Piecewise else [(value, S.true)]


def sign_of_v2(model: Spiked, noise: Noise | None = None) -> int:
    """-1, 0 or 1. A family of Table 1 has a sign even while its parameter is a symbol."""
    noise = noise or model.noises[0]
    if (found := sign(noise.family.v2, model.domain)) is not None:
        return found
    return -1 if isinstance(noise.family.classify(noise.mean).family, Binomial) else 1


def require_kin(model: Spiked, what: str) -> None:
    """Refuse `what` for additive spiking, unless the noise is Gaussian."""
    if not model.is_kin:
        raise SymnefError(f"{what} needs kin spiking, or Gaussian noise")


def _wide_noises(model: Spiked) -> set[Noise]:
    """Those in which a large kin spike has a likelihood ratio of infinite norm."""
    return {noise for noise in model.noises if noise.is_kin and sign_of_v2(model, noise) > 0}


def whole_grading(
    model: Spiked, seen: Callable[[Expr], Expr] | None = None
) -> tuple[Grading, list[Expr]]:
    """By coordinates, with no entrywise degree; and the gaps 1 - v2 z^2 that symbols decide.

    The norm is finite only if those are positive. Each gap is first `seen`, as for a large n.
    """
    wide, open_gaps = _wide_noises(model), set()
    possible = possible_spikes(model, wide)
    # A spike that never occurs may have no R at all.
    unbounded = {(b.noise, x) for b in model.blocks if b.noise in wide for x in b.signal.values()}
    for spike in possible:
        gap = seen(variance_gap(*spike)) if seen else variance_gap(*spike)
        if (found := where_positive([gap], lambda: S.One, model.domain)) is not oo:
            unbounded.remove(spike)
            open_gaps |= {gap} if found.is_Piecewise else set()
    return Grading(None, True, frozenset(unbounded)), list(open_gaps)


def require_few_factors(law: dict[Tally, Expr], each: Callable[[Tally], int] = len) -> None:
    """Refuse a sum over `law` that would be too long as a formula."""
    if sum(map(each, law)) > MAX_EXACT_FACTORS:
        raise _too_long()


def _too_long() -> TooLargeError:
    return TooLargeError(
        "the exact value is too long to write; set every symbol and ask for digits"
    )


class Product:
    """The squared norm at an entrywise degree or, for None, untruncated.

    phi_T is `bases[T]` to the power `powers[T]`, or its exponential if that is None.
    """

    def __init__(
        self,
        model: Spiked,
        entrywise_degree: int | None,
        *,
        gaussian: bool = False,
        null_weight: int = 0,
    ) -> None:
        self.model, self.is_whole = model, entrywise_degree is None
        self.channel = channel = Channel(
            model, entrywise_degree or 0, gaussian=gaussian, null_weight=null_weight
        )
        if not model.is_listed():
            raise UndecidedError(
                "without a total degree the norm needs listed labels: with labels from a law or "
                "the sphere it is no finite sum"
            )
        self._has_gaps = self.is_whole and not gaussian
        if self.is_whole and not channel.is_kin:
            self.channel = channel = CoordinateChannel(model, 1, whole_grading(model)[0])
        if model.atoms:
            noises = [block.noise for block in model.blocks]
            self.counts, self._law = None, atom_law(model.atoms, noises, channel)
        else:
            self.counts, self._law = Counts(Pairs(model, channel)), {}
        self.powers: list[Expr | None] = [S.One] * len(channel.noises)
        if isinstance(channel, CoordinateChannel):
            self.field = Field(channel.excesses)
            self.bases = [self.field.convert(y) + 1 for y in channel.excesses]
            return
        if self.is_whole:  # Definition 2.2
            v2s = [channel.v[noise] for noise in channel.noises]
            bases = [1 - v * t if v else t for v, (t,) in zip(v2s, channel.signatures, strict=True)]
            shown = {x: in_factors(channel.field, -1 / v) for x, v in channel.v.items() if v}
            self.powers = list(map(shown.get, channel.noises))
        else:
            bases = channel.cut_values()
        self.field, (self.bases,) = transfer(channel.field, [bases])

    def law(self) -> dict[Tally, Expr]:
        """The chance of each multiset of kinds."""
        return self.counts.law() if self.counts else self._law

    def gaps(self) -> list[Expr]:
        """What must be positive for the norm to be finite: 1 - v2 z^2 at each possible spike."""
        wide = _wide_noises(self.model) if self._has_gaps else set()
        return list({variance_gap(*spike) for spike in possible_spikes(self.model, wide)})

    def is_infinite(self) -> bool:
        """Whether the value is infinite for all values of the symbols."""
        return where_positive(self.gaps(), lambda: S.Zero, self.model.domain) is oo

    def exact(self) -> Expr:
        """The value as a sympy expression."""
        return where_positive(self.gaps(), self._finite, self.model.domain)

    def _finite(self) -> Expr:
        field, bases, exponents = self.field, self.bases, self.powers

        def gaussian_part(tally: Tally) -> Expr:
            r = sum((bases[T] * N for T, N in tally if exponents[T] is None), field.zero)
            return exp(shortened(in_factors(field, r), self.model.domain)) if r else S.One

        raised = {T: power for T, power in enumerate(exponents) if power is not None}
        if not raised:
            require_few_factors(law := self.law(), lambda _: 1)
            return Add(*(w * gaussian_part(tally) for tally, w in law.items()))
        bits = [0] * len(bases)
        for T, power in raised.items():
            if bases[T] != 1:
                bits[T] = measure(bases[T])[1] * (int(abs(power.as_coeff_Mul()[0])) + 1)

        def require_short(tallies: Iterable[Tally]) -> None:
            if any(sum(bits[T] * N for T, N in tally) > MAX_EXACT_BITS for tally in tallies):
                raise _too_long()

        require_short(self.counts.ends() if self.counts else ())
        require_short(law := self.law())
        whole = [int(power) for power in raised.values() if power.is_Integer]
        if (
            field.is_rational
            and len(whole) == len(bases)
            and all(w.is_Rational for w in law.values())
        ):
            return _rational_sum(law, [x**m if x else x for x, m in zip(bases, whole, strict=True)])
        require_few_factors(law)
        shown = list(map(field.factored, bases))

        def factors(tally: Tally) -> Iterable[Expr]:
            return (powers.power(shown[T], raised[T] * N) for T, N in tally if T in raised)

        return Add(*(Mul(w, *factors(tally), gaussian_part(tally)) for tally, w in law.items()))

    def ball(self) -> arb:
        """A ball around the value, at the working precision."""
        bits = ctx.prec
        with working_bits(bits + (guard_bits(self.counts) if self.counts else 32)):
            bases = (enclose(self.field.express(base)) for base in self.bases)
            factors = list(map(_raised, bases, self.powers))
            if self.counts:
                return expected_product(self.counts, factors, bits)
            law = self._law.items()
            terms = (enclose(w) * prod(factors[T] ** N for T, N in tally) for tally, w in law)
            return sum(terms, arb(0))


def _raised(base: arb, power: Expr | None) -> arb:
    if power is None:
        return base.exp()
    # A base outside the domain of f belongs to a kind that never occurs.
    return base if power == 1 else arb(0) if base <= 0 else base ** enclose(power)


def _rational_sum(law: dict[Tally, Expr], factors: list[fmpq]) -> Expr:
    """Few factors share one denominator, so that no long fraction is reduced on the way."""
    convert, lower = Field().convert, common_denominator(factors)
    tallies = [[(T, N) for T, N in tally if factors[T] != 1] for tally in law]
    most = max(sum(N for _, N in tally) for tally in tallies)
    if lower.bit_length() * most > 4 * MAX_EXACT_BITS:
        raise _too_long()
    uppers = [factor.p * (lower // factor.q) for factor in factors]
    terms = (
        convert(w)
        * prod(uppers[T] ** N for T, N in tally)
        * lower ** (most - sum(N for _, N in tally))
        for tally, w in zip(tallies, law.values(), strict=True)
    )
    return rational(sum(tracked(terms, "terms", len(law))) / lower**most)
