"""A spiked model as checked data: what every computation on a model starts from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from sympy import Basic, Expr, Integral, Pow, Symbol, default_sort_key, log

from symnef.exact.constraints import WHOLE, Constraint
from symnef.exact.sign_sets import NONNEGATIVE, POSITIVE
from symnef.families.domains import mean_gaps, parameter_domain
from symnef.families.family import Family
from symnef.models.priors import Atoms, Labels


@dataclass(frozen=True, repr=False)
class Spiked:
    """Definitions 1.7 and 1.8. `symnef.Model` builds one, and documents the fields."""

    family: Family
    spiking: str
    null_means: tuple[Expr, ...]
    prior: Atoms | Labels

    @property
    def is_kin(self) -> bool:
        """Whether the spiked laws are in the family, as translates of a Gaussian law are too."""
        return self.spiking == "kin" or not any(self.family.variance_coefficients[1:])

    @property
    def spikes(self) -> list[Expr]:
        """The distinct values that the spike takes."""
        if isinstance(self.prior, Labels):
            return list(dict.fromkeys(self.prior.signal.values()))
        return list(dict.fromkeys(x for atom in self.prior.atoms for x in atom))

    @cached_property
    def quantities(self) -> list[Expr]:
        """The distinct values that it is made of, apart from the rational ones."""
        prior = self.prior
        sizes = (prior.vertices, *prior.shares) if isinstance(prior, Labels) else prior.shares
        values = (*self.family.variance_coefficients, *self.null_means, *self.spikes, *sizes)
        return [x for x in dict.fromkeys(values) if not x.is_Rational]

    @property
    def free_symbols(self) -> set[Symbol]:
        """The symbols that have no value."""
        return symbols_in(self.family, *self.quantities)

    @cached_property
    def domain(self) -> list[Constraint]:
        """What the symbols must keep for this to be a model."""
        prior = self.prior
        found = parameter_domain(self.family)
        means = [(mean, POSITIVE) for mean in dict.fromkeys(self.null_means)]
        means += [(x, NONNEGATIVE) for x in self.spikes if self.spiking == "kin"]
        means = [(x, ok) for x, ok in means if x.free_symbols or self.family.free_symbols]
        found += [Constraint(g, ok) for x, ok in means for g in mean_gaps(self.family, x)]
        if isinstance(prior, Labels):
            found += [Constraint(prior.vertices, allowed) for allowed in (POSITIVE, WHOLE)]
            found += [Constraint(count, WHOLE) for count in prior.counts or ()]
        found += [Constraint(share, NONNEGATIVE) for share in prior.shares]
        roots = radicands(self.quantities)
        found += [c for c in roots if Constraint(c.value, POSITIVE) not in found]
        return [c for c in dict.fromkeys(found) if c.value.free_symbols]


def symbols_in(*values: Basic) -> set[Symbol]:
    """The free symbols of all the values."""
    return {s for value in values for s in value.free_symbols if isinstance(s, Symbol)}


def radicands(values: Iterable[Expr]) -> list[Constraint]:
    """What the roots and logarithms of symbols in the values need to be real."""
    nodes = {x for value in values if not value.has(Integral) for x in value.atoms(Pow, log)}
    return [
        Constraint(x.args[0], NONNEGATIVE if x.is_Pow else POSITIVE)
        for x in sorted(nodes, key=default_sort_key)
        if x.free_symbols and (isinstance(x, log) or (x.exp.is_Rational and not x.exp.is_Integer))
    ]
