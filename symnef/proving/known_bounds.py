"""Inequalities that others follow from. None is assumed: each is proved when it is used."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from symnef.kernel.discrete import Recurrent, Sum
from symnef.kernel.rational import Atom, Value
from symnef.kernel.regions import EVERYWHERE, Region, narrowed
from symnef.kernel.session import Term
from symnef.proving.coefficients import of_sequence
from symnef.verdicts.kernel_terms import term_of

_J, _K, _L = "j'0", "k'0", "l'0"


class Bound(NamedTuple):
    """A lemma: `term` has the `relation` to 0 on a region. It is of use `at` these indices."""

    term: Term
    region: Region
    at: Mapping[str, Value]
    relation: str = ">="


def _from(*least: int) -> Region:
    """Where k, and l if there is one, are these or more."""
    return narrowed(EVERYWHERE, ({x: 1, "": -n} for x, n in zip((_K, _L), least, strict=False)))


def _less(larger: Term, smaller: Term) -> Term:
    return ["add", larger, ["mul", -1, smaller]]


def _over_k(*factors: Term) -> Term:
    return ["mul", *factors, ["pow", _K, -1]]


def _sech_tau(x: Term) -> Term:
    """tau_k(x) where V = 1 + mu^2 and mu = 0."""
    return ["tau", _K, x, 0, 1, 0, 1]


_EK: Term = ["mul", ["e"], _K]
# Kunisky's (59), and two more comparisons of a sum with an integral, with the first k of each.
_SUMS: list[tuple[Term, int]] = [
    (_less(["log", _EK], ["harmonic", _K]), 1),
    (_less(["harmonic", _K], ["log", ["add", _K, 1]]), 0),
    (_less(_less(2, _over_k()), ["sum", _J, ["pow", _J, -2], 1, _K]), 1),
]
# The bound on c(k, l) in his proof of Proposition 4.1, and a sharp one.
_C_BOUNDS = [
    _less(_over_k(*weight, ["pow", base, ["add", _L, -1]]), ["c", _K, _L])
    for weight, base in (([], ["mul", 2, ["log", _EK]]), ([_L], ["harmonic", ["add", _K, -1]]))
]
# His (58), without and with the parity of tau_k.
_COEFFICIENTS = [
    _less(["mul", *even, ["stirling1", _K, _L]], ["abs", ["coeff", "x'0", _sech_tau("x'0"), _L]])
    for even in ([], [["number", "1/2"], ["add", 1, ["pow", -1, ["add", _K, _L]]]])
]
# a-hat_k(-1/l) in factorials, which the kernel knows to be 0 past k = l.
_A_HAT = _less(
    ["a_hat", _K, ["mul", -1, ["pow", _L, -1]]],
    ["mul", ["ff", _L, _K], ["pow", _L, ["mul", -1, _K]]],
)


def _pointwise(x: Term) -> Iterator[Term]:
    """The first half of his (60), which holds for even k too; and x (x + 1) ... in two forms."""
    bounds: list[Term] = [
        _over_k(x, ["pow", _EK, ["mul", 2, x]], ["factorial", _K]),
        ["sum", _J, ["mul", ["stirling1", _K, _J], ["pow", x, _J]], 1, _K],
        ["prod", _J, ["add", x, _J], 0, ["add", _K, -1]],
    ]
    return (_less(bound, ["abs", _sech_tau(x)]) for bound in bounds)


def bounds_on(atom: Atom) -> Iterator[Bound]:
    """Those that may have this atom, the weaker first."""
    inner = atom.args[0].atom if atom.label == "abs" else None
    if isinstance(atom, Sum):
        places = (atom.args[2] + n for n in (0, 1))
        yield from (Bound(term, _from(least), {_K: k}) for k in places for term, least in _SUMS)
    elif atom.label == "stirling1":
        at = {_K: atom.args[0], _L: atom.args[1]}
        yield from (Bound(term, _from(1, 1), at) for term in _C_BOUNDS)
    elif inner and (sequence := of_sequence(inner)):
        at = {_K: sequence.n, _L: inner.args[1]}
        yield from (Bound(term, _from(0, 0), at) for term in _COEFFICIENTS)
    elif isinstance(inner, Recurrent) and (x := inner.rule[0]).is_in("real"):
        yield from (Bound(term, _from(1), {_K: inner.n}) for term in _pointwise(term_of(x)))
    elif isinstance(atom, Recurrent) and atom.bound and (drop := 1 - atom.rule[0]):
        m = atom.bound.value.over(drop)
        if m.is_whole and m.form and atom.bound not in m.free:
            yield Bound(_A_HAT, _from(0, 1), {_K: atom.n, _L: m}, "=")
