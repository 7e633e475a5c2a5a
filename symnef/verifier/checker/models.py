"""A model's `norm(D)` and `part(d)` as terms, and the values that its symbols may take."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from sympy import Add, S, default_sort_key

from symnef.evaluation.algebra import Undefined
from symnef.language.vocabulary import parse_name
from symnef.lowdegree.model import Model
from symnef.runtime.errors import SymnefError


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
        self.domain = model.domain
        self._parts: list[Any] = []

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
