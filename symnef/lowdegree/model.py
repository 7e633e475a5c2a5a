"""`Model`: a spiked testing problem, and everything that can be asked of it."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any

from sympy import Expr, Symbol, sqrt

from symnef.lowdegree import answers, components, divergence, total_degree
from symnef.lowdegree.answers import Answer, Degrees
from symnef.lowdegree.bounds import Bounds, bounds, overlap_moments
from symnef.lowdegree.divergence import Threshold
from symnef.lowdegree.large_size import for_large_size
from symnef.lowdegree.phases.regions import Phase, phase
from symnef.lowdegree.phases.scope import Conditions, Scope
from symnef.lowdegree.shapes.terms import ShapeTerm, shape_terms
from symnef.models.arguments import FamilyChoice, Subs
from symnef.models.model_files import locate, place, read_tables
from symnef.models.model_reader import read_model
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError


class Model(Spiked):
    """A null law against a spiked one (Definitions 1.7 and 1.8). The arguments are a file's keys.

    A value is a number, a sympy expression or text. `subs` does what `--set` does, and `defaults`
    what a file's `[set]` does. Every attribute has those values put in:

        kinds        each `symnef.models.kinds.VertexKind`
        blocks       each `symnef.models.blocks.Block` of observations
        family       the first block's `Family`; `family_name` names those of all blocks
        spiking      the first block's: "kin" or "additive"
        null_means   one for each block, or for each coordinate of listed atoms
        prior        `symnef.models.priors.Atoms`, or `Labels` for listed ones in a single block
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
    values: Mapping[str, Expr]

    def __init__(
        self,
        family: FamilyChoice | None = None,
        spiking: str | None = None,
        null_mean: object = None,
        prior: Mapping[str, object] | None = None,
        *,
        vertices: Mapping[str, Mapping[str, object]] | None = None,
        observations: Sequence[Mapping[str, object]] | None = None,
        subs: Subs | None = None,
        defaults: Mapping[str, object] | None = None,
        name: str = "the model",
    ) -> None:
        tables = {"family": family, "spiking": spiking, "null_mean": null_mean, "prior": prior}
        tables |= {"vertices": vertices, "observations": observations}
        read = read_model({**tables, "set": defaults}, subs)
        self.name, self.family_name = name, read.family_name
        self.names, self.values, found = read.names, read.values, read.model
        self._tables: dict[str, Any] = {**tables, "defaults": defaults}
        self._subs: dict[Any, Any] = dict(subs or {})
        super().__init__(found.kinds, found.blocks, found.has_atoms)

    def specialised(self, values: Mapping[str, Expr | int]) -> Model:
        """The model with values for more of its symbols.

        >>> Model.load("clique", subs={"size": "n"}).specialised({"n": 2}).norm_by_degree(2)
        [1, 1, 0]
        """
        return Model(**self._tables, subs={**self._subs, **values}, name=self.name)

    @classmethod
    def load(
        cls,
        name_or_path: str | os.PathLike[str],
        *,
        family: FamilyChoice | None = None,
        subs: Subs | None = None,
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
            model = cls(defaults=tables.pop("set", None), subs=subs, name=name, **tables)
            blocks = tables.get("observations", [{}])
            if family is not None and all("family" in block for block in blocks):
                raise SymnefError("every block has its own family, so no other can be chosen")
        return model

    def __repr__(self) -> str:
        symbols = ", ".join(sorted(map(str, self.free_symbols)))
        noises = dict.fromkeys(f"{x.family}, {x.spiking} spiking" for x in self.noises)
        head = f"{self.name}: {'; '.join(noises)}"
        return f"<Model {head}, in {symbols}>" if symbols else f"<Model {head}>"

    def norm_by_degree(self, degree: int) -> list[Expr]:
        """The parts of degree 0, ..., `degree` of the squared norm.

        >>> Model.load("clique", subs={"n": 5, "size": 3}).norm_by_degree(3)
        [1, 9/10, 3/10, 1/10]
        """
        return total_degree.graded(self, degree)[0]

    def norm_by_shape(self, degree: int, *, limit: bool = False) -> list[ShapeTerm]:
        """What each shape of subgraph adds to the parts of degree 1 to `degree`, unless it is 0.

        >>> [(term.name, term.value) for term in Model.load("sbm", subs={"b": 0}).norm_by_shape(3)]
        [('triangle', a**3*binomial(n, 3)/(-a + 2*n)**3)]
        >>> Model.load("wigner").norm_by_shape(2, limit=True)[0].value
        lamda**4/4
        """
        return shape_terms(self, degree, for_large_size(self) if limit else None)

    def answer(
        self,
        *,
        degree: int | None = None,
        entrywise_degree: int | None = None,
        coordinate_degree: int | None = None,
        limit: bool = False,
    ) -> Answer:
        """`squared_norm` or `limit`, with its parts and the conditions under which they hold.

        >>> found = Model.load("clique").answer(degree=1)
        >>> found.parts, found.conditions
        ([1, size**2*(size - 1)**2/(2*n*(n - 1))], [n >= 2])
        """
        return answers.answer(self, Degrees(degree, entrywise_degree, coordinate_degree), limit)

    def squared_norm(
        self,
        *,
        degree: int | None = None,
        entrywise_degree: int | None = None,
        coordinate_degree: int | None = None,
    ) -> Expr:
        """The squared norm of the likelihood ratio, untruncated (Theorem 3.11) if given no degree.

        A total or a coordinate degree lets n be a symbol; an entrywise degree can go with either.

        >>> model = Model.load("sbm", subs={"n": 5, "a": 3, "b": 1})
        >>> model.squared_norm(degree=4), model.squared_norm()
        (457/432, 64080289/60466176)
        """
        return answers.squared_norm(self, Degrees(degree, entrywise_degree, coordinate_degree))

    def squared_norm_digits(
        self,
        digits: int,
        *,
        degree: int | None = None,
        entrywise_degree: int | None = None,
        coordinate_degree: int | None = None,
    ) -> str:
        """The same as a decimal of certified digits, or "oo". The exact value may be out of reach.

        >>> model = Model.load("wigner", family="sech", subs={"n": 1000, "lambda": 0.8})
        >>> model.squared_norm_digits(10, entrywise_degree=3)
        '1.207581253'
        """
        degrees = Degrees(degree, entrywise_degree, coordinate_degree)
        return answers.squared_norm_digits(self, degrees, digits)

    def leading_terms(self, degree: int) -> list[Expr]:
        """The leading term in n of each part; the rest is of lower order. See `answer` too.

        >>> Model.load("clique", subs={"size": "n^(2/3)"}).leading_terms(1)
        [1, n**(2/3)/2]
        """
        return list(map(for_large_size(self).term, self.norm_by_degree(degree)))

    def limit(
        self,
        *,
        degree: int | None = None,
        entrywise_degree: int | None = None,
        coordinate_degree: int | None = None,
    ) -> Expr:
        """The limit of `squared_norm` as n tends to infinity.

        >>> Model.load("wigner").limit(degree=3)
        lamda**6/6 + lamda**4/4 + 1
        >>> Model.load("wigner", subs={"lambda": "3/5"}).limit()
        5*exp(-9/50)/4
        """
        degrees = Degrees(degree, entrywise_degree, coordinate_degree)
        return answers.answer(self, degrees, limit=True).squared_norm

    def phase(self, degree: int, conditions: Conditions = None) -> Phase:
        """The exponents at which the norm stays bounded, when parameters are powers of n.

        `conditions` are text, as after `for` in a statement, or sympy relations.

        >>> found = Model.load("clique", subs={"size": "n^b"}).phase(3, "0 < b < 1")
        >>> found.bounded, found.constraints[0].name
        (b <= 1/2, 'edge')
        """
        return phase(self, degree, Scope(self, self.values, conditions))

    def bounds(self, *, degree: int | None = None, digits: int | None = None) -> Bounds:
        """The bounds of Theorem 2.3, at a total degree or untruncated; as text with `digits`.

        >>> Model.load("clique", subs={"n": 5, "size": 3}).bounds(degree=2)
        Bounds(lower=19/10, upper=53/20)
        """
        return bounds(self, degree, digits)

    def overlap_moments(self, order: int) -> list[Expr]:
        """E r^d for d = 0, ..., `order`, where r is the z-score overlap (12).

        >>> Model.load("wigner").overlap_moments(2)
        [1, 0, lamda**4*(n - 1)/(2*n)]
        """
        return overlap_moments(self, order)

    def component(self, index: Sequence[int] | components.Degrees) -> Expr:
        """<L, P-hat_k> of Lemmas 3.9 and 3.10.

        `index` has a degree for each of `variables`, or maps coordinates to degrees. A coordinate
        is a tuple of vertices, or a place in a listed atom. Where there are several blocks, the
        tuple starts with the block's number. All count from 1.

        >>> Model.load("wigner").component({(1, 2): 1, (2, 3): 1, (1, 3): 1})
        lamda**3/n**(3/2)
        """
        return components.component(self, index)

    @property
    def variables(self) -> list[Symbol]:
        """A symbol for each observation.

        >>> Model.load("wigner", subs={"n": 3}).variables
        [y_1_2, y_1_3, y_2_3]
        """
        return components.variables(self)

    def likelihood_ratio(self, degree: int) -> Expr:
        """L^(<=D), as a polynomial in `variables`.

        >>> Model("poisson", "kin", 1, {"atoms": [[3]]}).likelihood_ratio(1)
        2*y_1 - 1
        """
        return components.projection(self, degree)[0]

    def optimal_polynomial(self, degree: int) -> Expr:
        """The optimiser of Proposition 1.9: L^(<=D) over its norm.

        >>> Model("poisson", "kin", 1, {"atoms": [[3]]}).optimal_polynomial(1)
        sqrt(5)*(2*y_1 - 1)/5
        """
        polynomial, squared_norm = components.projection(self, degree)
        return polynomial / sqrt(squared_norm)

    def snr(self, *, entrywise_degree: int | None = None) -> Expr:
        """As n and then the total degree grow, the norm stays bounded exactly if this is below 1.

        In gamma noise of shape 4 or less that needs an entrywise degree; `threshold` says so.

        >>> Model.load("sbm").snr()
        (a - b)**2/(2*(a + b))
        """
        return divergence.Analysis(self, entrywise_degree).snr()

    def threshold(self, *, entrywise_degree: int | None = None) -> Threshold:
        """`snr`, the solutions of snr = 1, and the limit of the squared norm below them.

        >>> Model.load("wigner", family="sech").threshold().solutions
        (2*sqrt(2)/pi,)
        """
        return divergence.Analysis(self, entrywise_degree).threshold()
