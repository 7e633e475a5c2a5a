"""A model whose kinds of vertex grow in proportion, written in one growing symbol."""

from sympy import Symbol

from symnef.lowdegree.large_size import for_large_size
from symnef.models.spiked import Spiked, symbols_in


class Proportions:
    """`model` has a fixed multiple of n for each other symbol that is a count's only one.

    `growing` are all of those symbols, and `ratios` says for what each multiplier stands.

    >>> from symnef import Model
    >>> found = Proportions(Model.load("wishart"))
    >>> found.growing, list(found.ratios.values())
    ([n, N], [N/n])
    """

    def __init__(self, model: Spiked) -> None:
        of_counts = [symbols_in(kind.count) for kind in model.kinds]
        own = {s for found in of_counts for s in found if len(found) == 1 or s.name == "n"}
        ranked = sorted(own, key=lambda s: (s.name != "n", s.name))
        ratios = {s: Symbol(f"({s}/{ranked[0]})", positive=True) for s in ranked[1:]}
        self.ratios = {ratio: s / ranked[0] for s, ratio in ratios.items()}
        if ratios:
            model = model.with_values({s: ratio * ranked[0] for s, ratio in ratios.items()})
        self.model, self.large = model, for_large_size(model)
        self.growing = [self.large.n, *ratios]
