"""A spiked model as checked data: what every computation of this package starts from."""

from dataclasses import dataclass
from typing import Any

from symnef.families.family import Family
from symnef.lowdegree.priors import Atoms, Labels


@dataclass(frozen=True, repr=False)
class Spiked:
    """Definitions 1.7 and 1.8. `symnef.Model` builds one, and documents the fields."""

    family: Family
    spiking: str
    null_means: tuple[Any, ...]
    prior: Atoms | Labels

    @property
    def is_kin(self) -> bool:
        """Whether the spiked laws are in the family, as translates of a Gaussian law are too."""
        return self.spiking == "kin" or not any(self.family.variance_coefficients[1:])

    @property
    def spikes(self) -> list[Any]:
        """The distinct values that the spike takes."""
        if isinstance(self.prior, Labels):
            return list(dict.fromkeys(self.prior.signal.values()))
        return list(dict.fromkeys(x for atom in self.prior.atoms for x in atom))

    @property
    def free_symbols(self) -> set[Any]:
        """The symbols that have no value."""
        prior = self.prior
        sizes = (prior.vertices, *prior.shares) if isinstance(prior, Labels) else prior.weights
        values = (self.family, *self.null_means, *self.spikes, *sizes)
        return set().union(*(value.free_symbols for value in values))
