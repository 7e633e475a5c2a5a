"""A model's `norm(D)` and `part(d)` as terms, and the values that its symbols may take."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from sympy import Add, S, default_sort_key

from symnef.language.values import parse_name
from symnef.lowdegree.model import Model
from symnef.lowdegree.priors import Labels
from symnef.runtime.errors import SymnefError
from symnef.verifier.checker.algebra import Undefined
from symnef.verifier.witness import (
    NONNEGATIVE,
    POSITIVE,
    WHOLE,
    Constraint,
    mean_gaps,
    parameter_domain,
)


class ModelView:
    """What the checker needs of a model. `values` are those that it was built with."""

    def __init__(self, model: Any, family: Any, subs: Mapping[Any, Any]) -> None:
        """`model` is a `Model`, a built-in name or a path. Of `subs` it takes what it uses."""
        if not isinstance(model, Model):
            with suppress(SymnefError):  # the file may need the values to make sense
                names = Model.load(model, family=family).names
                subs = {key: x for key, x in subs.items() if parse_name(str(key)) in names}
            model = Model.load(model, family=family, subs=subs)
        elif family is not None:
            raise SymnefError("a Model has its family already; pass family to Model.load")
        self.model = model
        self.symbols = sorted(model.free_symbols, key=default_sort_key)
        self.values = {name: x for name, x in model.values.items() if name in model.names}
        self._parts: list[Any] = []

    @property
    def domain(self) -> list[Constraint]:
        model, prior = self.model, self.model.prior
        found = parameter_domain(model.family)
        means = [(mean, POSITIVE) for mean in model.null_means]
        means += [(x, NONNEGATIVE) for x in model.spikes if model.spiking == "kin"]
        found += [Constraint(g, ok) for x, ok in means for g in mean_gaps(model.family, x)]
        if isinstance(prior, Labels):
            found += [Constraint(prior.vertices, allowed) for allowed in (POSITIVE, WHOLE)]
            found += [Constraint(count, WHOLE) for count in prior.counts or ()]
        shares = prior.shares if isinstance(prior, Labels) else prior.weights
        found += [Constraint(share, NONNEGATIVE) for share in shares]
        return [c for c in dict.fromkeys(found) if c.value.free_symbols]

    def reader(self, kind: str) -> Callable[[int], Any]:
        """The function `norm` or `part`, from a degree to a sympy expression."""
        return partial(self._value, kind)

    def _value(self, kind: str, degree: int) -> Any:
        if degree < 0:
            return S.Zero
        if degree >= len(self._parts):
            self._parts = self.model.norm_by_degree(degree)
        found = self._parts[degree] if kind == "part" else Add(*self._parts[: degree + 1])
        if found.has(S.Infinity):
            raise Undefined(f"{kind}({degree}) is infinite")
        return found
