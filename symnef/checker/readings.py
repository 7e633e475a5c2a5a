"""Which symbols of a statement are whole numbers. docs/language.md states the rules."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import sympy

from symnef.definitions import registry
from symnef.definitions.registry import Slots, counted_names
from symnef.evaluation.calculator import Calculator
from symnef.exact.signs import sign
from symnef.language.spelling import as_typed, looks_real, looks_whole
from symnef.language.statements import Statement
from symnef.runtime.errors import SymnefError
from symnef.terms.problems import Problem
from symnef.terms.tree import (
    BINDERS,
    Term,
    factors,
    linear,
    number,
)

_ASSUMED = {"integer": "integer, nonnegative", "real": "real"}


@dataclass(frozen=True)
class Reading:
    """The indices, those of them that may be negative, and reals that may be meant as indices."""

    indices: frozenset[str]
    signed: frozenset[str]
    unsure: frozenset[str]


def corrected(statement: Statement, names: Sequence[str], kind: str) -> str:
    """What to write so that the names are `real`, or `integer` and at least 0."""
    if statement.typed is None:
        facts = ", ".join(f"{fact}=True" for fact in _ASSUMED[kind].split(", "))
        return " and ".join(f"Symbol('{name}', {facts})" for name in names)
    words = (f"{n} {kind}" + f", {n} >= 0" * (kind == "integer") for n in names)
    return f"'{statement.typed.declaring(as_typed(', '.join(words)))}'"


def read(
    statement: Statement,
    terms: Sequence[Term],
    conditions: Sequence[tuple[Term, str, Term]],
    sources: Mapping[str, Collection[str]],
    symbols: Mapping[str, sympy.Symbol],
) -> Reading:
    """`sources` has, for each name in the terms, the symbols in it whose range is still open."""

    def behind(names: Iterator[set[str]]) -> set[str]:
        return {n for found in names for key in found for n in sources.get(key, ())}

    def placed(slots: Slots, within: Sequence[Term] = terms) -> set[str]:
        return behind(counted_names(term, slots) for term in within)

    free = behind(iter([set(sources)]))
    if unreal := sorted(n for n in free if symbols[n].is_complex and not symbols[n].is_real):
        raise SymnefError(f"values are real, but {unreal[0]} is declared complex; write real=True")
    typed = {(n, kind == "real") for key, kind in statement.declarations for n in free & {key}}
    whole = {n for n in free if (n, False) in typed or symbols[n].is_integer}
    real = {n for n in free if (n, True) in typed or symbols[n].is_real} - whole
    degrees, counted = placed(registry.degrees), placed(registry.counts)
    if statement.typed is None:  # in sympy a degree is whole, whatever else is assumed of it
        whole, real = whole | real & degrees, real - degrees
    if clash := sorted(real & placed(registry.wholes, [_without_floors(term) for term in terms])):
        fix = corrected(statement, clash, "integer").replace(f"{clash[0]} real, ", "")
        raise SymnefError(
            as_typed(
                f"{clash[0]} is declared real, but stands where only a whole number fits; write "
            )
            + fix
        )
    silent = free - whole - real
    if doubtful := sorted(filter(looks_real, silent & counted)):
        raise SymnefError(_two_readings(statement, doubtful, placed(registry.wholes)))
    exponents = behind(_whole_exponents(term, frozenset(), True) for term in terms)
    moments = behind(_whole_exponents(term, frozenset(), False) for term in terms)
    whole_only = counted | moments | placed(lambda record: (0,) * (record.name == "Gamma"))
    indices = silent & {*counted, "k", "l", *filter(looks_whole, exponents)} | whole & whole_only
    unsure = filter(looks_whole, silent - indices)
    below = {key for pair in conditions for key in _said_negative(*pair, whole)}
    signed = whole - degrees - moments | below | {n for n in whole if symbols[n].is_nonpositive}
    return Reading(frozenset(indices), frozenset(indices & signed), frozenset(unsure))


def _said_negative(left: Term, sign: str, right: Term, declared: Collection[str]) -> Iterator[str]:
    """A name that a condition takes below 0, as in k >= -2, -n <= k, or n <= 0 for an integer."""
    if sign[0] in "<>":
        low, high = (left, right) if sign[0] == "<" else (right, left)
        if high.op == "name" and (form := linear(low)) and max(form.values()) <= 0:
            yield from [high.label] * (
                len(form) > 1 or form[""] < -1 or (form[""] == -1 and "=" in sign)
            )
        if low.op == "name" and low.label in declared and (form := linear(high)):
            yield from [low.label] * (max(form.values()) <= 0)


def _two_readings(statement: Statement, names: list[str], wholes: Collection[str]) -> str:
    message = as_typed(f"{' and '.join(names)} would be real, but ")
    message += f"stand{'s' * (len(names) == 1)} where only a whole number fits; write "
    message += corrected(statement, names, "integer")
    if any(name in wholes for name in names):
        return message
    return f"{message}, or {corrected(statement, names, 'real')}, where x! is Gamma(x + 1)"


def _without_floors(term: Term) -> Term:
    if term.op == "floor":
        return number(0)
    return Term(term.op, *map(_without_floors, term.args), data=term.data)


def _whole_exponents(term: Term, observed: frozenset[str], of_negative: bool) -> set[str]:
    """The free names in the exponent of an observation, and perhaps of what has a minus sign."""
    found = [_whole_exponents(part, observed, of_negative) for part in term.args[term.op == "E" :]]
    if term.op == "E":
        found.insert(0, _whole_exponents(term.args[0], observed | {term.label}, of_negative))
    if term.op in BINDERS and term.op != "diff":
        found[0].discard(term.label)
    if term.op == "pow" and term.args[1].free:
        base, exponent = term.args
        if observed.intersection(base.free) or (of_negative and _has_minus_sign(base)):
            found.append(set(exponent.free))
    if term.op == "hyper" and of_negative:  # -n ends the series
        forms = (linear(upper) or {} for upper in term.args[0].args)
        found.append({key for form in forms for key, c in form.items() if key and c < 0})
    return set().union(*found)


def _has_minus_sign(base: Term) -> bool:
    """Whether the factors that are numbers have a negative product, as in -x/2 and 1 - sqrt(5)."""
    numbers = Term("mul", number(1), *(factor for factor in factors(base) if not factor.free))
    try:
        return sign(Calculator(Problem(numbers, "=", number(0), (), {}, (), (), {})).result()) == -1
    except SymnefError:
        return False
