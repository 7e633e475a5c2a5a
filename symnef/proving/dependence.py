"""The kernel's values as vectors: polynomials in their sequences, over a field of scalars."""

from collections.abc import Callable, Iterable, Sequence

from symnef.kernel.elementary import Power
from symnef.kernel.rational import Atom, Value, Variable, monomial
from symnef.proving.elimination import cleared, combination
from symnef.proving.value_parts import below, has_index


def is_basic(values: Iterable[Value]) -> Callable[[Atom], bool]:
    """Which atoms span the space. The rest, variables and parameters of sequences, are scalars."""
    moving = {x for value in values for x in value.atoms if has_index(x)}
    inner = {atom for outer in moving for atom in below(outer)}
    return lambda atom: (
        not isinstance(atom, Variable)
        and (atom in moving or (atom not in inner and not isinstance(atom, Power)))
    )


def monomials(value: Value, basic: Callable[[Atom], bool]) -> list[Value]:
    """The products of powers of basic atoms, negative ones too, of which it is a combination."""
    (under, *_) = value.denominator.collected(basic)
    return [monomial(powers).over(monomial(under)) for powers in value.collected(basic)]


def dependence(values: Sequence[Value]) -> list[Value] | None:
    """Scalars, the first of them 1, with which the values add up to 0."""
    basic = is_basic(values)
    return combination([x.collected(basic) for x in cleared(values)])
