"""Typed statements and expressions, as sympy objects in which nothing is evaluated."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

from sympy import Add, Mul, Pow, S, Symbol, assoc_laguerre, hermite_prob

from symnef import functions
from symnef.families import unevaluated
from symnef.families.basic import Poisson
from symnef.families.family import MEAN, Family
from symnef.language.declarations import Declaration, sort_conditions
from symnef.language.misreadings import require_no_equation_number, require_no_undefined_call
from symnef.language.operators import norm, part
from symnef.language.reading import build
from symnef.language.settings import names_in
from symnef.language.source import Source
from symnef.language.spelling import is_observation, spelled
from symnef.language.syntax import Node, parse
from symnef.language.variables import require_variables
from symnef.language.vocabulary import PARAMETERS, PLAIN, SERIES, Word, held
from symnef.runtime.errors import SymnefError

_CLASSICAL = {
    "hermite_e": held(hermite_prob, "k, x"),
    "charlier": held(functions.charlier, "k, x, a"),
    "laguerre": held(assoc_laguerre, "k, alpha, x"),
    "krawtchouk": held(functions.krawtchouk, "k, x, p, N"),
    "meixner": held(functions.meixner, "k, x, beta, c"),
    "meixner_pollaczek": held(functions.meixner_pollaczek, "k, lambda, x, phi"),
}
_OF_MODEL = {"norm": held(norm, "D"), "part": held(part, "d")}
_USUAL = ("k", "l", "m", "n", "r", "x", "y", "mu", "alpha", "e", "pi")
_WITH_V2 = {"a": "k", "a_hat": "k", "f": "t", "f_truncated": "D, t"}


class Comparison(NamedTuple):
    """Two sympy expressions, and one of =, !=, <, <=, >, >= between them."""

    left: Any
    sign: str
    right: Any


class Statement(NamedTuple):
    """What is claimed and for which values; and the text, unless it was given in sympy."""

    claim: Comparison
    conditions: tuple[Comparison, ...] = ()
    declarations: tuple[Declaration, ...] = ()
    typed: Typed | None = None


def _family_words(family: Family) -> dict[str, Word]:
    def polynomial(kind: Any) -> Word:
        return Word("k, y[, mu]", lambda k, y, mu=MEAN: kind(family, k, y, mu, evaluate=False))

    def with_v2(name: str, usage: str) -> Word:
        count, function = usage.count(",") + 1, getattr(functions, name)
        return Word(
            f"{usage}[, v2]",
            lambda *given: function(*(*given, family.v2)[: count + 1], evaluate=False),
        )

    def variance(x: Any) -> Any:
        # A zero coefficient is kept for the first power, so that x must still be defined.
        listed = enumerate((*family.variance_coefficients, S.Zero))
        powers = ((c, Pow(x, n, evaluate=False)) for n, c in listed if c != 0 or n == 1)
        return Add(*(Mul(*pair, evaluate=False) for pair in powers), evaluate=False)

    def z(x: Any, mu: Any = MEAN) -> Any:
        centered = unevaluated.p(family, S.One, x, mu, evaluate=False)
        return Mul(centered, Pow(variance(mu), -S.Half, evaluate=False), evaluate=False)

    def expectation(body: Any, mean: Any = MEAN) -> Any:
        # Independent copies are taken one at a time. One that the mean uses must come first, so
        # that it is the outer name there.
        bound = sorted(filter(is_observation, names_in(body))) or ["y"]
        if len(shared := names_in(mean).intersection(bound)) > 1:
            raise SymnefError(f"the mean has {' and '.join(sorted(shared))}, which E binds here")
        for name in sorted(bound, key=lambda name: name not in shared):
            body = unevaluated.expectation(family, body, Symbol(name), mean, evaluate=False)
        return body

    return {
        **{n: polynomial(getattr(unevaluated, n)) for n in ("p", "tau", "p_hat", "tau_hat")},
        **{name: with_v2(name, usage) for name, usage in _WITH_V2.items()},
        "V": Word("x", variance),
        "z": Word("x[, mu]", z),
        "E": Word("expr[, x]", expectation),
    }


_SHARED = {**PLAIN, **SERIES, **_CLASSICAL, "c": held(functions.c, "k, l")}
_OF_FAMILY = _family_words(Poisson())


def _available(words: Mapping[str, Word], declared: Collection[str]) -> dict[str, Word]:
    """The words, less Gamma where it is the name of a value."""
    return {name: word for name, word in words.items() if name != "Gamma" or name not in declared}


def read_formula(text: str, declared: Collection[str], is_set: bool) -> Any:
    """A value of a model file or, if `is_set`, of `--set`. A one-letter name is a variable."""
    source, declared = Source(text), {*PARAMETERS, *map(spelled, declared)}
    words = {name: word for name, word in _SHARED.items() if name in PLAIN or name not in declared}
    words = _available(words, declared)
    words.pop("c", None)
    root = parse(source, words, declared)
    if len(root.parts) > 1 or root.parts[0].text:
        raise source.error("expected a value here, not a statement", root.parts[0].parts[0].end)
    require_variables(source, root, words, declared, usual=["mu"])
    for node in root.walk() if is_set else ():
        if node.text in ("V", "E") and text[node.end :].lstrip().startswith(("(", "[")):
            product = source.edited((node.end, node.end, "*"))
            message = (
                f"{node.text} of the family is not known in --set; for a product, write '{product}'"
            )
            raise source.error(message, node.start)
    return build(source, root.parts[0].parts[0], words)


@dataclass(frozen=True)
class Typed:
    """A text that has been parsed, and that has a meaning in each family.

    >>> typed = Typed.parse("E[p(k, y)] = 0 for k >= 1")
    >>> typed.statement(Poisson()).claim.left
    expectation(Poisson(), p(Poisson(), k, y, mu), y, mu)
    """

    source: Source
    root: Node
    declared: frozenset[str]

    @classmethod
    def parse(cls, text: str, declared: Collection[str] = (), has_model: bool = False) -> Typed:
        """Names in `declared` multiply a bracket. With a model, `norm` and `part` are functions."""
        source, names = Source(text), {*_available(_SHARED, declared), *_OF_FAMILY, *_OF_MODEL}
        root = parse(source, names, {*PARAMETERS, *declared})
        require_variables(source, root, names, {*PARAMETERS, *declared}, _USUAL)
        for node in root.walk():
            if node.kind == "call" and node.text in _OF_MODEL and not has_model:
                raise source.error(f"{node.text}(...) needs a model; give --model", node.start)
        return cls(source, root, frozenset(declared))

    @property
    def names(self) -> set[str]:
        """Every name of a variable, bound or free."""
        return {node.text for node in self.root.walk() if node.kind == "name"}

    @property
    def needs_family(self) -> bool:
        """Whether it has no meaning without a family."""
        return "v2" in self.names or any(
            node.kind == "call"
            and node.text in _OF_FAMILY
            and (node.text not in _WITH_V2 or len(node.parts) <= _WITH_V2[node.text].count(",") + 1)
            for node in self.root.walk()
        )

    def declaring(self, words: str) -> str:
        """The line with more conditions, such as "n integer"."""
        return f"{self.source.edited()}{',' if len(self.root.parts) > 1 else ' for'} {words}"

    def _require_own_names(self, family: Family | None) -> None:
        """Refuse what looks like a function or a parameter, but would be a free variable."""
        own = set() if family is None else {*names_in(family), MEAN.name}
        require_no_undefined_call(self.source, self.root, {*own, *self.declared, *PARAMETERS})
        calls_variance = any(n.kind == "call" and n.text == "V" for n in self.root.walk())
        for node in self.root.walk() if family else ():
            if node.kind == "power" and node.parts[0].text == "sigma":
                if "sigma2" in own - self.names - self.declared:
                    message = "the Gaussian's variance is sigma2; write that, or set sigma2=sigma^2"
                    raise self.source.error(message, node.start)
            elif node.text in {"v0", "v1"} - own - self.declared and calls_variance:
                message = f"{node.text} is a parameter of morris only; give --family morris"
                raise self.source.error(message, node.start)

    def _built(self, node: Node, family: Family | None) -> Any:
        if family is None:
            return build(self.source, node, {**_SHARED, **_OF_FAMILY, **_OF_MODEL})
        words: Mapping[str, Word] = {**_SHARED, **_family_words(family), **_OF_MODEL}
        return build(self.source, node, words, {"v2": family.v2})

    def _comparisons(self, relation: Node, family: Family | None) -> Iterator[Comparison]:
        sides = pairwise(self._built(side, family) for side in relation.parts)
        for sign, (left, right) in zip(relation.text.split(), sides, strict=True):
            yield Comparison(left, sign, right)

    def expression(self, family: Family | None) -> Statement:
        """The text as an expression, on the left of a statement that it is 0."""
        first = self.root.parts[0]
        if len(self.root.parts) > 1 or first.text:
            message = "expected an expression; to check a statement, use symnef check"
            raise self.source.error(message, first.parts[0].end)
        self._require_own_names(family)
        return Statement(Comparison(self._built(first.parts[0], family), "=", S.Zero), typed=self)

    def statement(self, family: Family | None) -> Statement:
        """The text as a statement."""
        claim, *conditions = self.root.parts
        if not claim.text:
            message = "expected =, <=, <, >= or > and another side; for a value, use symnef eval"
            raise self.source.error(message, claim.end)
        if len(claim.parts) > 2:
            message = "a statement has two sides; check each link of the chain on its own"
            raise self.source.error(message, claim.parts[1].end)
        if claim.text == "!=":
            message = "!= may be a condition only; a statement has =, <=, <, >= or >"
            raise self.source.error(message, claim.parts[0].end)
        require_no_equation_number(self.source, self.root)
        self._require_own_names(family)
        conditions, declarations = sort_conditions(self.source, conditions)
        return Statement(
            next(self._comparisons(claim, family)),
            tuple(found for node in conditions for found in self._comparisons(node, family)),
            tuple(declarations),
            self,
        )
