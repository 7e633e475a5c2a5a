"""A spiked model as checked data: what every computation of this package starts from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from symnef.exact.constraints import WHOLE, Constraint
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE
from symnef.families.domains import mean_gaps, parameter_domain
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

    @cached_property
    def domain(self) -> list[Constraint]:
        """What the symbols must keep for this to be a self."""
        prior = self.prior
        found = parameter_domain(self.family)
        means = [(mean, POSITIVE) for mean in self.null_means]
        means += [(x, NONNEGATIVE) for x in self.spikes if self.spiking == "kin"]
        found += [Constraint(g, ok) for x, ok in means for g in mean_gaps(self.family, x)]
        if isinstance(prior, Labels):
            found += [Constraint(prior.vertices, allowed) for allowed in (POSITIVE, WHOLE)]
            found += [Constraint(count, WHOLE) for count in prior.counts or ()]
        shares = prior.shares if isinstance(prior, Labels) else prior.weights
        found += [Constraint(share, NONNEGATIVE) for share in shares]
        return [c for c in dict.fromkeys(found) if c.value.free_symbols]
