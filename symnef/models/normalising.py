"""A model's values in a form in which a `Field` sees their relations, and each 0 is written 0."""

from sympy import Expr, Function, Pow, S

from symnef.exact.fields import Field
from symnef.exact.signs import in_common_terms, is_zero, simplified
from symnef.families.family import Family
from symnef.models.blocks import Block, Noise
from symnef.models.kinds import Rule
from symnef.models.spiked import Spiked
from symnef.runtime.errors import SymnefError, UndecidedError


def normalised(model: Spiked) -> Spiked:
    """The same model. Refuses one with a value that is undefined, or with no variance."""
    values = [x for x in model.quantities if _has_compound_parts(x)]
    if not values:
        return model
    rule = dict(zip(values, _in_common_terms(model, values), strict=True))
    rule |= {share: S.Zero for share in model.shares if _is_zero(share, model)}
    noises = {noise: _noise(noise, rule, model) for noise in model.noises}
    blocks = (
        Block(b.on, {index: rule.get(x, x) for index, x in b.signal.items()}, noises[b.noise])
        for b in model.blocks
    )
    kinds = tuple(kind.rewritten(rule) for kind in model.kinds)
    return Spiked(kinds, tuple(blocks), model.has_atoms)


def _noise(noise: Noise, rule: Rule, model: Spiked) -> Noise:
    if _is_zero(noise.family.variance(noise.mean), model):
        raise SymnefError(f"null_mean: the variance of {noise.family} at {noise.mean} is 0")
    # Whether a polynomial has norm 0 depends on whether a parameter is a whole number.
    numbers = [x for x in noise.family.args if isinstance(x, Expr) and x.is_number]
    family = noise.family.xreplace({x: simplified(x) for x in numbers})
    assert isinstance(family, Family)
    return Noise(family, noise.spiking, rule.get(noise.mean, noise.mean))


def _has_compound_parts(value: Expr) -> bool:
    """Whether it has more than rational functions, and the roots of symbols and of rationals."""
    roots = (x for x in value.atoms(Pow) if not x.exp.is_Integer)
    return value.has(Function) or not all(x.base.is_Atom and x.exp.is_Rational for x in roots)


def _in_common_terms(model: Spiked, values: list[Expr]) -> list[Expr]:
    """Unless that takes more generators, as log(2) + log(3) does for a lone log(6)."""
    for divisor in {x.base for value in values for x in value.atoms(Pow) if x.exp.is_negative}:
        if _is_zero(divisor, model):
            raise SymnefError(f"a value is undefined: it divides by {divisor}, which is 0")
    found = in_common_terms(values, model.domain)
    return found if len(Field(found).generators) <= len(Field(values).generators) else values


def _is_zero(value: Expr, model: Spiked) -> bool:
    """A formula in symbols shows what it divides by; a number must be told from 0."""
    if (found := is_zero(value, model.domain)) is None and value.is_number:
        raise UndecidedError(f"could not tell whether {value} is 0")
    return bool(found)
