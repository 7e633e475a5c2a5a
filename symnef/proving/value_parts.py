"""What a search reads off the kernel's values: their atoms, coefficients and shifts."""

from collections.abc import Iterable
from functools import reduce

from flint import fmpq

from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Atom, Value, Variable
from symnef.kernel.taylor import derivative


def below(atom: Atom) -> set[Atom]:
    """The atoms in the arguments of an atom, at any depth."""
    own = {x for arg in atom.args for x in arg.atoms}
    return own.union(*map(below, own))


def all_atoms(value: Value) -> list[Atom]:
    """At any depth, in the order in which they were made."""
    return sorted({*value.atoms}.union(*map(below, value.atoms)), key=lambda atom: atom.serial)


def has_index(value: Value | Atom) -> bool:
    return any(x.kind == "whole" for x in value.free)


def degree(value: Value, x: Atom) -> int:
    """That of its numerator in x."""
    return int(value.top.degrees()[value.atoms.index(x)]) if x in value.atoms else 0


def leading(polynomial: Value, x: Atom) -> Value:
    return polynomial.powers_of(x)[degree(polynomial, x)]


def by_powers(value: Value, x: Atom) -> dict[int, Value]:
    """The multiple of each power of x, each with the value's denominator."""
    return {n: c.over(value.denominator) for n, c in value.powers_of(x).items()}


def centre(polynomial: Value, x: Variable) -> Value:
    """The mean of its roots in x."""
    parts, n = polynomial.powers_of(x), degree(polynomial, x)
    return parts.get(n - 1, ZERO).over(parts[n] * -n)


def moved(value: Value, x: Variable, shift: int) -> Value:
    """A rational function of x, at x + `shift`."""
    return value.replaced({x: x.value + shift})


def raised(value: Value, n: int) -> Value:
    """A power, of what may be 0 at some indices."""
    return value**n if n >= 0 else ONE.over(value**-n)


def differentiated(value: Value, x: Variable) -> Value:
    return derivative(lambda at: value.at({x: at}), ONE, x.value)


def common_unit(numbers: Iterable[fmpq]) -> fmpq:
    """The largest rational of which all are whole multiples."""
    return reduce(fmpq.gcd, numbers, fmpq(0))


def content(polynomials: Iterable[Value]) -> fmpq:
    """The same of their coefficients."""
    return common_unit(c for x in polynomials for c in x.top.coeffs())
