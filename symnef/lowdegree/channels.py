"""What one observation contributes to the norm, given the two spikes x and x'.

With c_k(x) the expectation of p-hat_k under the spike x (Corollary 3.4, Proposition 3.8),

    phi(u; x, x') = sum_k c_k(x) c_k(x') u^k,

and the part of degree d of the squared norm is [u^d] E prod_i phi(u; x_i, x'_i). Under kin
spiking phi = f(u z z'; v2). Observations that share their phi are of one *kind*.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from sympy import Expr

from symnef.exact.fields import Field
from symnef.exact.logarithms import exponential, logarithm
from symnef.exact.polynomials import Scalar
from symnef.exact.products import in_factors
from symnef.families.frames import Frame
from symnef.functions.sequences import a_hat_sequence
from symnef.lowdegree.scalar_arithmetic import common_factor, key, transfer
from symnef.models.blocks import Noise
from symnef.models.spiked import Spiked

# A multiset of kinds, as sorted pairs (kind, how many).
Tally = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Logs:
    """log phi of each kind: its coefficients from (scale u)^1 on. Those left off are 0."""

    field: Field
    rows: Sequence[Sequence[Scalar]]
    scale: Expr


def planted_means(noise: Noise, frame: Frame, x: Scalar) -> Iterator[Scalar]:
    """E p_0, E p_1, ... under the spike x, a scalar or polynomial: (28), or Proposition 3.8."""
    if noise.spiking == "additive":
        return frame.rows("tau", x)
    a_hats = a_hat_sequence(frame.variance[2])
    return ((x - frame.mean) ** k * a_hat for k, a_hat in enumerate(a_hats))


class Channel:
    """Numbers the kinds of observation in a model, with phi cut at `degree` if it is additive.

    With `gaussian`, phi is exp(u z z') whatever the family, which gives the overlap's moments.
    A p_k of norm 0 is given the weight `null_weight`: the norm is finite if that has no effect.
    With an `entrywise_degree`, phi is cut there, and no spiking counts as kin.
    """

    def __init__(
        self,
        model: Spiked,
        degree: int,
        *,
        gaussian: bool = False,
        null_weight: int = 0,
        entrywise_degree: int | None = None,
    ) -> None:
        self.degree, self.is_kin = degree, (model.is_kin or gaussian) and entrywise_degree is None
        cut = degree if entrywise_degree is None else min(degree, entrywise_degree)
        self._length = 1 if self.is_kin else cut
        self.field = field = Field(model.channel_values)
        self.frames = {noise: noise.frame(field) for noise in model.noises}
        self.v = {x: field.zero if gaussian else f.variance[2] for x, f in self.frames.items()}
        self._weights = {
            noise: self._inverse_norms(frame, null_weight) for noise, frame in self.frames.items()
        }
        self._moments: dict[tuple[Noise, Expr], list[Scalar]] = {}
        self._kinds: dict[Hashable, int] = {}
        self._known: dict[tuple[Noise, Expr, Expr], int] = {}
        self.signatures: list[list[Scalar]] = []
        """For each kind, z z' if all spiking is kin, and else the coefficients of phi from u^1."""
        self.noises: list[Noise] = []
        """For each kind, a noise in which it occurs."""

    @property
    def is_gaussian(self) -> bool:
        """Whether each phi is exp(u z z')."""
        return self.is_kin and not any(self.v.values())

    @property
    def is_separable(self) -> bool:
        """Whether `moments` and `signature` give phi as a polynomial in the two spikes."""
        return self._length > 0

    def _inverse_norms(self, frame: Frame, null_weight: int) -> list[Scalar]:
        norms = islice(frame.squared_norms(), 1, self._length + 1)
        return [1 / norm if norm else self.field.number(null_weight) for norm in norms]

    def moments(self, noise: Noise, x: Scalar) -> list[Scalar]:
        """E p_1, E p_2, ... under the spike x, a scalar or polynomial; if kin, the first alone."""
        means = planted_means(noise, self.frames[noise], x)
        return list(islice(means, 1, self._length + 1))

    def signature(
        self, noise: Noise, first: Sequence[Scalar], second: Sequence[Scalar]
    ) -> list[Scalar]:
        """What fixes phi, from the `moments` of the two spikes."""
        return [a * b * w for a, b, w in zip(first, second, self._weights[noise], strict=True)]

    def kind(self, noise: Noise, x: Expr, other: Expr) -> int:
        """The number of the kind of an observation in this noise with these two spikes."""
        if (found := self._known.get((noise, x, other))) is None:
            for spike in (x, other):
                if (noise, spike) not in self._moments:
                    self._moments[noise, spike] = self.moments(noise, self.field.convert(spike))
            signature = self.signature(noise, self._moments[noise, x], self._moments[noise, other])
            marks = [*signature, self.v[noise]] if self.is_kin else signature
            found = self._kinds.setdefault(tuple(map(key, marks)), len(self.signatures))
            if found == len(self.signatures):
                self.signatures.append(signature)
                self.noises.append(noise)
            self._known[noise, x, other] = self._known[noise, other, x] = found
        return found

    def log_of(self, signature: Sequence[Scalar], v: Scalar, degree: int) -> list[Scalar]:
        """The coefficients of log phi up to `degree`; log f(t; v) = sum v^(j-1) t^j/j."""
        if not self.is_kin:
            zero = (signature[0] if signature else v) * 0
            return logarithm([*signature, *[zero] * degree][:degree])
        (t,), powers = signature, list(signature)
        while not self.is_gaussian and len(powers) < degree:
            powers.append(powers[-1] * t * v)
        return [power / j for j, power in enumerate(powers[:degree], 1)]

    def logs(self, others: Sequence[Expr] = ()) -> Logs:
        """log phi of the kinds so far. If it has symbols, its field holds `others` too."""
        rows, scale = self.signatures, self.field.one
        if self.is_kin:  # phi depends on u z z' alone, so a common factor goes with u
            scale = common_factor(self.field, [t for (t,) in rows])
            if not self.field.is_rational and rows[0][0]:  # the first is a square, so positive
                scale *= 1 if rows[0][0].numerator.leading_coefficient() > 0 else -1
            rows = [[t / scale] for (t,) in rows]
        v2s = [self.v[noise] * int(self.is_kin) for noise in self.noises]
        field, (v2s, *rows) = transfer(self.field, [v2s, *rows], others)
        logs = [self.log_of(row, v, self.degree) for row, v in zip(rows, v2s, strict=True)]
        return Logs(field, logs, in_factors(self.field, scale))

    def cut_value(self, kind: int) -> Scalar:
        """phi of a kind at u = 1, cut at the degree: its factor at that entrywise degree."""
        row = self.signatures[kind]
        if self.is_kin:
            logs = self.log_of(row, self.v[self.noises[kind]], self.degree)
            row = exponential(logs + [self.field.zero] * (self.degree - len(logs)))
        return sum(row, self.field.one)

    def cut_values(self) -> list[Scalar]:
        """The same for all kinds so far."""
        return list(map(self.cut_value, range(len(self.signatures))))
