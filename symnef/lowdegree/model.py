"""`Model`: a spiked testing problem, and everything that can be asked of it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from symnef.lowdegree import norms
from symnef.lowdegree.files import locate, place, read_tables
from symnef.lowdegree.priors import Atoms
from symnef.lowdegree.reading import Reader, check_means, is_list
from symnef.lowdegree.spiked import Spiked
from symnef.runtime.errors import SymnefError
from symnef.runtime.names import lookup


class Model(Spiked):
    """A null law against a spiked one (Definitions 1.7 and 1.8). The arguments are a file's keys.

    A value is a number, a sympy expression or text. `subs` does what `--set` does, and `defaults`
    what a file's `[set]` does. Every attribute has those values put in:

        family       a `Family`; `family_name` is its name on the command line
        spiking      "kin" or "additive"
        null_means   one for each coordinate of listed atoms; a single one for a label prior
        prior        `symnef.lowdegree.priors.Atoms` or `Labels`
        names        the names that `subs` can set; `free_symbols` are those still unset
        values       what was set, by name, defaults included
        name         the built-in name or the path

    >>> model = Model("bernoulli", "kin", "1/2", {"atoms": [["x"]]}, subs={"x": 0.75})
    >>> model.family, model.null_means, model.prior.atoms, sorted(model.names)
    (Binomial(1), (1/2,), ((3/4,),), ['x'])
    """

    name: str
    family_name: str
    names: frozenset[str]
    values: Mapping[str, Any]

    def __init__(
        self,
        family: Any,
        spiking: str,
        null_mean: Any,
        prior: Mapping[str, Any],
        *,
        subs: Mapping[Any, Any] | None = None,
        defaults: Mapping[str, Any] | None = None,
        name: str = "the model",
    ) -> None:
        reader = Reader(subs, {} if defaults is None else defaults)
        spiking = lookup("spiking", spiking, {"kin": "kin", "additive": "additive"})
        law = reader.prior(prior)
        size = len(law.atoms[0]) if isinstance(law, Atoms) else 1
        if is_list(null_mean):
            means = reader.values_at("null_mean", null_mean)
        else:
            with place("null_mean"):
                means = (reader.value(null_mean),)
        if len(means) not in (1, size):
            allowed = f"one value, or one for each of {size} coordinates" if size > 1 else "one"
            raise SymnefError(f"null_mean: expected {allowed}, but got {len(means)}")
        with place("family"):
            setting = reader.family(family, means)
        self.name, self.family_name, self.names = name, setting.name, reader.finish()
        self.values = {key: x for key, x in reader.values.items() if getattr(x, "name", "") != key}
        check_means(setting.family, spiking == "kin", means, law)
        super().__init__(setting.family, spiking, means * (size // len(means)), law)

    @classmethod
    def load(
        cls,
        name_or_path: str | os.PathLike[str],
        *,
        family: Any = None,
        subs: Mapping[Any, Any] | None = None,
    ) -> Model:
        """A built-in model or a TOML file. `family` and `subs` override the file.

        >>> Model.load("wigner", family="sech", subs={"n": 100})
        <Model wigner: HyperbolicSecant(1), additive spiking, in lamda>
        """
        name, path = locate(name_or_path)
        tables = read_tables(path)
        if family is not None:
            tables["family"] = family
        with place(name):
            return cls(defaults=tables.pop("set", None), subs=subs, name=name, **tables)

    def __repr__(self) -> str:
        symbols = ", ".join(sorted(map(str, self.free_symbols)))
        head = f"{self.name}: {self.family}, {self.spiking} spiking"
        return f"<Model {head}, in {symbols}>" if symbols else f"<Model {head}>"

    def norm_by_degree(self, degree: int) -> list[Any]:
        """The parts of degree 0, ..., `degree` of the squared norm.

        >>> Model.load("clique", subs={"n": 5, "size": 3}).norm_by_degree(3)
        [1, 9/10, 3/10, 1/10]
        """
        return norms.by_degree(self, degree)

    def squared_norm(
        self, *, degree: int | None = None, entrywise_degree: int | None = None
    ) -> Any:
        """The squared norm at a total degree."""
        return norms.up_to_degree(self, degree)
