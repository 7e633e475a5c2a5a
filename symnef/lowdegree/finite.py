"""Norms with no cap on the total degree: entrywise, or untruncated (Theorem 3.11).

Each is E prod_T phi_T^N_T with a number for each phi_T: a finite sum over two draws of the prior.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from math import prod
from typing import Any

from flint import arb, ctx, fmpq
from sympy import Add, And, Expr, Mul, Piecewise, S, exp, oo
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
from symnef.models.priors import Labels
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


def whole_grading(
    model: Spiked, seen: Callable[[Expr], Expr] | None = None
) -> tuple[Grading, list[Expr]]:
    """By coordinates, with no entrywise degree; and the gaps 1 - v2 z^2 that symbols decide.

    The norm is finite only if those are positive. Each gap is first `seen`, as for a large n.
    """
    wide = {noise for noise in model.noises if noise.is_kin and sign_of_v2(model, noise) > 0}
    blocks = (block for block in model.blocks if block.noise in wide and model.is_listed(block))
    unbounded, open_gaps, possible = set(), [], possible_spikes(model) if wide else set()
    for spike in dict.fromkeys((b.noise, x) for b in blocks for x in b.signal.values()):
        gap = seen(variance_gap(*spike)) if seen else variance_gap(*spike)
        if spike not in possible or (found := where_positive([gap], lambda: S.One, model.domain)) is oo:
            unbounded.add(spike)
        elif found != 1:
            open_gaps.append(gap)
    return Grading(None, True, frozenset(unbounded)), list(dict.fromkeys(open_gaps))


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

    phi_T is `bases[T]` to the `power`, or its exponential if that is None.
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
        if self.is_whole and not channel.is_kin:  # the factors are the R of additive noise
            self.channel = channel = CoordinateChannel(model, 1, whole_grading(model)[0])
        prior, means = model.prior, [block.noise for block in model.blocks]
        if isinstance(prior, Labels):
            self.counts, self._law = Counts(Pairs(prior, means[0], channel)), {}
        else:
            self.counts, self._law = None, atom_law(prior, means, channel)
        if isinstance(channel, CoordinateChannel):
            self.field, self.power = Field(channel.excesses), S.One
            self.bases = [self.field.convert(y) + 1 for y in channel.excesses]
            return
        if not self.is_whole:
            bases, self.power = channel.cut_values(), S.One
        elif v := channel.v[means[0]]:  # Definition 2.2
            bases = [1 - v * t for (t,) in channel.signatures]
            self.power = in_factors(channel.field, -1 / v)
        else:
            bases, self.power = [t for (t,) in channel.signatures], None
        self.field, (self.bases,) = transfer(channel.field, [bases])

    def law(self) -> dict[Tally, Expr]:
        """The chance of each multiset of kinds."""
        return self.counts.law() if self.counts else self._law

    def gaps(self) -> list[Expr]:
        """What must be positive for the norm to be finite: 1 - v2 z^2 at each possible spike."""
        if not self.channel.is_kin or not self.is_whole or self.power is None or sign_of_v2(self.model) < 0:
            return []
        prior, means = self.model.prior, [block.noise for block in self.model.blocks]
        if isinstance(prior, Labels):
            supply = prior.counts or [prior.vertices * int(w != 0) for w in prior.shares]
            spikes = [
                (means[0], x)
                for together, x in prior.signal.items()
                if prior.arity <= prior.vertices
                and all(times <= supply[s] for s, times in Counter(together).items())
            ]
        else:
            atoms = (atom for atom, w in zip(prior.atoms, prior.weights, strict=True) if w != 0)
            spikes = [pair for atom in atoms for pair in zip(means, atom, strict=True)]
        kinds = {self.channel.kind(mean, x, x) for mean, x in spikes}
        return [in_factors(self.field, self.bases[T]) for T in sorted(kinds)]

    def is_infinite(self) -> bool:
        """Whether the value is infinite for all values of the symbols."""
        return where_positive(self.gaps(), lambda: S.Zero, self.model.domain) is oo

    def exact(self) -> Expr:
        """The value as a sympy expression."""
        return where_positive(self.gaps(), self._finite, self.model.domain)

    def _finite(self) -> Expr:
        field, bases, power = self.field, self.bases, self.power
        if power is None:
            law = self.law()
            require_few_factors(law, lambda _: 1)
            overlaps = (sum((bases[T] * N for T, N in tally), field.zero) for tally in law)
            return Add(
                *(
                    w * exp(shortened(in_factors(field, r), self.model.domain))
                    for w, r in zip(law.values(), overlaps, strict=True)
                )
            )
        stretch = int(abs(power.as_coeff_Mul()[0])) + 1
        bits = [0 if base == 1 else measure(base)[1] * stretch for base in bases]

        def require_short(tallies: Iterable[Tally]) -> None:
            if any(sum(bits[T] * N for T, N in tally) > MAX_EXACT_BITS for tally in tallies):
                raise _too_long()

        require_short(self.counts.ends() if self.counts else ())
        require_short(law := self.law())
        if field.is_rational and power.is_Integer and all(w.is_Rational for w in law.values()):
            return _rational_sum(law, [base ** int(power) if base else base for base in bases])
        require_few_factors(law)
        shown = list(map(field.factored, bases))
        return Add(
            *(
                Mul(w, *(powers.power(shown[T], power * N) for T, N in tally))
                for tally, w in law.items()
            )
        )

    def ball(self) -> arb:
        """A ball around the value, at the working precision."""
        bits = ctx.prec
        with working_bits(bits + (guard_bits(self.counts) if self.counts else 32)):
            factors = [enclose(self.field.express(base)) for base in self.bases]
            if self.power is None:
                factors = [x.exp() for x in factors]
            else:  # a base outside the domain of f belongs to a kind that never occurs
                power = enclose(self.power)
                factors = [x if power == 1 else arb(0) if x <= 0 else x**power for x in factors]
            if self.counts:
                return expected_product(self.counts, factors, bits)
            law = self._law.items()
            terms = (enclose(w) * prod(factors[T] ** N for T, N in tally) for tally, w in law)
            return sum(terms, arb(0))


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
