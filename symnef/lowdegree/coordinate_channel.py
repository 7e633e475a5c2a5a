"""What one observation contributes by coordinate degree: phi = 1 + u (R - 1).

In the Efron-Stein decomposition, the component of the likelihood ratio on a set of observations is
the mean of the product of their L_x - 1. With an entrywise degree, R is its sum up to that degree.
"""

from collections.abc import Sequence
from typing import cast

from sympy import Expr, S, default_sort_key

from symnef.exact.fields import Field
from symnef.exact.logarithms import logarithm
from symnef.lowdegree.channels import Channel, Logs
from symnef.lowdegree.gradings import Grading
from symnef.lowdegree.inner_products import inner_product
from symnef.lowdegree.parts import Held
from symnef.models.blocks import Noise
from symnef.models.spiked import Spiked
from symnef.runtime.errors import TooLargeError

# Each is a variable of the polynomials that are computed.
MAX_HELD_VALUES = 500


class CoordinateChannel(Channel):
    """The kinds of observation by their R. It has `kind` and `logs`, but no `signatures`.

    Each unbounded spike has a direction of its own, which is given the weight `null_weight`. No
    combination of their likelihood ratios has a finite norm, so a part is finite exactly if that
    weight has no effect.
    """

    def __init__(self, model: Spiked, degree: int, grading: Grading, null_weight: int = 0) -> None:
        self._cut = Channel(model, grading.order(degree), null_weight=null_weight)
        super().__init__(model, degree, entrywise_degree=0)
        self._grading, self._null_weight, self._domain = grading, S(null_weight), model.domain
        self.excesses: list[Expr] = []
        """R - 1 of each kind."""

    @property
    def is_separable(self) -> bool:
        return False

    def kind(self, noise: Noise, x: Expr, other: Expr) -> int:
        if (found := self._known.get((noise, x, other))) is None:
            excess = self._excess(noise, *sorted((x, other), key=default_sort_key))
            found = self._kinds.setdefault(excess, len(self.excesses))
            if found == len(self.excesses):
                self.excesses.append(excess)
                self.noises.append(noise)
            self._known[noise, x, other] = self._known[noise, other, x] = found
        return found

    def _excess(self, noise: Noise, x: Expr, other: Expr) -> Expr:
        if self._grading.entrywise_degree is not None:
            cut = self._cut
            return cut.field.express(cut.cut_value(cut.kind(noise, x, other)) - 1)
        if any((noise, s) in self._grading.unbounded for s in (x, other)):
            return self._null_weight * int(x == other)
        return inner_product(noise, x, other, self._domain) - 1

    def _is_plain(self, excess: Expr, noise: Noise) -> bool:
        """Whether to compute with the value itself: it is a short polynomial in the spikes."""
        is_cut = self._grading.entrywise_degree is not None
        return is_cut or excess.is_Rational or noise.family.v2 == -1

    def logs(self, others: Sequence[Expr] = ()) -> Logs:
        pairs = zip(self.excesses, self.noises, strict=True)
        values = [y if self._is_plain(y, noise) else cast(Expr, Held(y)) for y, noise in pairs]
        if (count := sum(isinstance(y, Held) for y in values)) > MAX_HELD_VALUES:
            raise TooLargeError(
                f"pairs of spikes have {count} distinct irrational inner products: the limit is "
                f"{MAX_HELD_VALUES}. An entrywise degree makes them rational"
            )
        generating = [y for y in values if not y.is_Rational]
        field = Field([*generating, *others] if generating else [])
        rows = [[field.convert(y), *[field.zero] * self.degree][: self.degree] for y in values]
        return Logs(field, list(map(logarithm, rows)), S.One)
