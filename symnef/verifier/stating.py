"""An identity of a claim, and the problem that it poses in a family."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from sympy import Basic, Expr, Symbol

from symnef.checker.posing import Posing
from symnef.families.affine import Affine
from symnef.families.family import Family
from symnef.families.general import Morris
from symnef.language.operators import Coefficient
from symnef.language.settings import Setting, names_in
from symnef.language.statements import Typed
from symnef.terms.problems import Problem

Forms = Mapping[str, Expr]

# Identities and their forms use these names, so a family's parameters may not.
_VARIABLES = frozenset(("j", "k", "l", "s", "x", "y", "theta", "G", "T", "psi", "w", "form"))


def generalised(setting: Setting) -> Family:
    """The setting's family or, for Table 1 and its images, the same with symbols for all values."""
    return _generalised(setting.family)


def _generalised(family: Family) -> Family:
    if isinstance(family, Affine):
        return _generalised(family.base).affine(*(_new(name, family.base) for name in "ab"))
    if family.is_basic:
        return type(family)()
    clashes = (x for x in family.atoms(Symbol) if x.name in _VARIABLES)
    return family.xreplace({x: _new(x.name, family, x.assumptions0) for x in clashes})


def _new(name: str, family: Family, assumptions: Mapping[str, bool] | None = None) -> Symbol:
    while name in {*_VARIABLES, *names_in(family)}:
        name += "_"
    return Symbol(name, **(assumptions or {}))


def any_variance(setting: Setting) -> Family:
    """The family whose V has symbols for its coefficients, if the setting's is one of those."""
    return Morris() if setting.family.is_quadratic else generalised(setting)


def quadratic_only(setting: Setting) -> Family | None:
    """The same, for an identity that says nothing above degree 2."""
    return Morris() if setting.family.is_quadratic else None


@dataclass(frozen=True)
class Identity:
    """An equation in the language of `symnef check`, for every mean.

    Some of its names may stand for sympy expressions that users get: `forms` gives those for a
    family, and `where` says what they are. `family` gives the family in which it is proved, of
    which the setting's must be a case, or None if the identity is no part of the claim there.
    """

    text: str
    where: str = ""
    forms: Callable[..., Forms] | None = None
    family: Callable[[Setting], Family | None] = any_variance

    def __str__(self) -> str:
        return f"{self.text}, where {self.where}" if self.where else self.text


def posed(text: str, family: Family | None, forms: Forms) -> Problem:
    """The problem of the text, with the forms in place of their names."""
    statement = Typed.parse(text, forms).statement(family)
    left, sign, right = claim = statement.claim
    if sign != "=":  # the prover would take the sign of an inequality on trust
        raise ValueError(f"{text} is not an identity")
    claim = claim._replace(left=_filled(left, forms), right=_filled(right, forms))
    return Posing(statement._replace(claim=claim, typed=None), family, {}, None).question().problem


def _filled(node: Basic, forms: Forms) -> Basic:
    """Unlike `xreplace`, this evaluates nothing."""
    if isinstance(node, Symbol):
        return forms.get(node.name, node)
    parts = tuple(_filled(part, forms) for part in node.args)
    if parts == node.args:
        return node
    build: Callable[..., Basic] = node.func
    return build(*parts) if isinstance(node, Coefficient) else build(*parts, evaluate=False)
