"""What the variable u counts in phi(u), the series that one observation contributes."""

from dataclasses import dataclass

from sympy import Expr

from symnef.models.blocks import Noise

Spike = tuple[Noise, Expr]


@dataclass(frozen=True)
class Grading:
    """phi = 1 + sum_k c_k(x) c_k(x') u^k, over k up to `entrywise_degree` if there is one.

    `by_coordinates` puts u in place of each u^k, so that it counts the observations on which a
    function depends. With no entrywise degree, the `unbounded` spikes are then those whose
    likelihood ratio has no finite norm.
    """

    entrywise_degree: int | None = None
    by_coordinates: bool = False
    unbounded: frozenset[Spike] = frozenset()

    def order(self, degree: int) -> int:
        """The highest k of a p_k in the parts up to `degree`; 0 where no polynomial is used."""
        if self.by_coordinates:
            return self.entrywise_degree or 0
        return degree if self.entrywise_degree is None else min(degree, self.entrywise_degree)


TOTAL = Grading()
