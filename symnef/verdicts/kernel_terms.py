"""The kernel's values as terms again, for a certificate or for people to read."""

from collections.abc import Mapping
from functools import cache
from typing import cast

from flint import fmpq, fmpq_mpoly

from symnef.kernel.certificate import accepted
from symnef.kernel.discrete import Recurrent
from symnef.kernel.elementary import Power
from symnef.kernel.rational import Atom, Value, Variable
from symnef.kernel.session import Exhausted, Term

_FEW_TERMS, _MAX_FACTORED = 8, 4000
_MAX_TRUSTED = 10**6


def number_term(c: fmpq) -> Term:
    return int(c.p) if c.q == 1 and c.p.bit_length() < 50 else ["number", str(c)]


def term_of(value: Value) -> Term:
    """A term whose value this is. An atom that binds a variable is written only once."""
    shared = {x: f"#atom{x.serial}" for x in value.atoms if x.bound and len(value.top) > 1}
    atoms = [shared.get(atom) or _of_atom(atom) for atom in value.atoms]
    found = _of_polynomial(value.top, atoms)
    if not value.bottom.is_one():
        found = ["mul", found, ["pow", _of_polynomial(value.bottom, atoms), -1]]
    for atom, name in shared.items():
        found = ["let", name, found, _of_atom(atom)]
    return found


def _of_polynomial(polynomial: fmpq_mpoly, atoms: list[Term]) -> Term:
    """In factors if it is long, since that is mostly shorter."""
    if len(polynomial) <= _FEW_TERMS or len(polynomial) > _MAX_FACTORED:
        return _of_sum(polynomial, atoms)
    content, factors = polynomial.factor_squarefree()
    parts = [_power(_of_sum(factor, atoms), int(n)) for factor, n in factors]
    return _product(content, parts)


def _of_sum(polynomial: fmpq_mpoly, atoms: list[Term]) -> Term:
    addends = [
        _product(c, [_power(x, int(n)) for x, n in zip(atoms, exponents, strict=False) if n])
        for exponents, c in polynomial.terms()
    ]
    return ["add", *addends] if len(addends) > 1 else addends[0] if addends else 0


def _power(base: Term, n: int) -> Term:
    return base if n == 1 else ["pow", base, n]


def _product(c: fmpq, factors: list[Term]) -> Term:
    factors = factors if factors and c == 1 else [number_term(c), *factors]
    return ["mul", *factors] if len(factors) > 1 else factors[0]


def _of_atom(atom: Atom) -> Term:
    if isinstance(atom, Variable):
        return atom.label
    bound = [atom.bound.label] if atom.bound else []
    if isinstance(atom, Recurrent):
        lists: list[Term] = [["list", *map(term_of, xs)] for xs in (atom.rule, atom.first)]
        return ["sequence", *bound, *lists, term_of(atom.n)]
    return ["pow" if isinstance(atom, Power) else atom.label, *bound, *map(term_of, atom.args)]


def taken_on_trust(certificate: Mapping[str, object]) -> list[tuple[Term, str]]:
    """What the kernel accepts the certificate with: terms, and their relations to 0."""
    found = accepted(certificate)

    @cache
    def length(atom: Atom) -> int:
        """Written out, an atom that is used twice at each level doubles at each level."""
        return 1 + sum(map(size, atom.args))

    def size(value: Value) -> int:
        return sum(
            1 + sum(length(x) for x, n in zip(value.atoms, powers, strict=False) if n)
            for powers in (*value.top.monoms(), *value.bottom.monoms())
        )

    if sum(size(x) for x, _ in found if isinstance(x, Value)) > _MAX_TRUSTED:
        raise Exhausted("what it takes on trust is too long to be shown")
    return [
        (term_of(x) if isinstance(x, Value) else cast(Term, x), relation) for x, relation in found
    ]
