"""The kernel's values as terms again, for a certificate or for people to read."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, partial
from typing import cast

from flint import fmpq, fmpq_mpoly

from symnef.kernel.certificate import accepted
from symnef.kernel.discrete import Recurrent
from symnef.kernel.elementary import Power
from symnef.kernel.rational import Atom, Value, Variable
from symnef.kernel.regions import EVERYWHERE, Region
from symnef.kernel.session import Exhausted, Term

_FEW_TERMS, _MANY_TERMS, _MAX_FACTORED = 2, 30, 4000
_MAX_TRUSTED = 10**6


def number_term(c: fmpq) -> Term:
    return int(c.p) if c.q == 1 and c.p.bit_length() < 50 else ["number", str(c)]


def term_of(value: Value, *, is_read: bool = False, taken: Collection[str] = ()) -> Term:
    """A term whose value this is. Unless it `is_read` by people, long polynomials are tables.

    A real variable is renamed if its name is `taken` by something else.
    """
    own = partial(term_of, is_read=is_read, taken=taken)
    shared = {x: f"#atom{x.serial}" for x in value.atoms if x.bound and len(value.top) > 1}
    renamed = {x: f"#real {x.label}" for x in value.free if x.kind == "real" and x.label in taken}
    names = shared | renamed
    atoms = [names.get(atom) or _of_atom(atom, own) for atom in value.atoms]
    found = _of_polynomial(value.top, atoms, is_read)
    if not value.bottom.is_one():
        found = ["mul", found, ["pow", _of_polynomial(value.bottom, atoms, is_read), -1]]
    for atom, name in shared.items():
        found = ["let", name, found, _of_atom(atom, own)]
    return found


def _of_polynomial(polynomial: fmpq_mpoly, atoms: list[Term], is_read: bool) -> Term:
    """In factors if it is long, since that is mostly shorter."""
    if len(polynomial) <= _FEW_TERMS:
        return _of_sum(polynomial, atoms)
    spell = _of_sum if is_read else _table
    if len(polynomial) > _MAX_FACTORED or (len(polynomial) <= _MANY_TERMS and not is_read):
        return spell(polynomial, atoms)
    content, factors = polynomial.factor_squarefree()
    return _product(content, [_power(spell(factor, atoms), int(n)) for factor, n in factors])


def _table(polynomial: fmpq_mpoly, atoms: list[Term]) -> Term:
    used = [place for place, degree in enumerate(polynomial.degrees()) if degree > 0]
    rows: Iterator[Term] = (
        [*(int(exponents[n]) for n in used), number_term(c)] for exponents, c in polynomial.terms()
    )
    return ["polynomial", ["list", *(atoms[n] for n in used)], *rows]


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


def _of_atom(atom: Atom, term_of: Callable[[Value], Term]) -> Term:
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

    claims = (x[0] if isinstance(x, tuple) else x for x, _ in found)
    if sum(size(x) for x in claims if isinstance(x, Value)) > _MAX_TRUSTED:
        raise Exhausted("what it takes on trust is too long to be shown")
    statement = cast(Mapping[str, list[str]], certificate["statement"])
    taken = {*statement["indices"], *(pair[0] for pair in statement["values"])}
    return [(_claim(x, relation, taken), relation) for x, relation in found]


def _claim(trusted: object, relation: str, taken: set[str]) -> Term:
    """A value on a region is written as one that keeps the relation elsewhere."""
    if isinstance(trusted, Value):
        trusted = trusted, EVERYWHERE
    if not isinstance(trusted, tuple):
        return cast(Term, trusted)
    value, region = cast(tuple[Value, Region], trusted)
    found = term_of(value, is_read=True, taken=taken)
    for form in sorted(region):
        parts = (_product(fmpq(c), [name] if name else []) for name, c in form[::-1] if c)
        found = ["when", ["add", *parts], found, int(relation == ">")]
    return found
