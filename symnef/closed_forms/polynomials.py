"""The named polynomials of which a sequence may be a hypergeometric multiple."""

from collections.abc import Callable, Iterator, Sequence

import sympy
from sympy import Expr, Symbol

from symnef import functions
from symnef.closed_forms.fitting import Window
from symnef.closed_forms.solutions import roots
from symnef.closed_forms.transcribing import Transcriber
from symnef.definitions.algebra import Undefined
from symnef.definitions.registry import DEFINITIONS
from symnef.functions.guarded import assoc_laguerre
from symnef.kernel.elementary import ONE, ZERO
from symnef.kernel.rational import Value, Variable
from symnef.proving.value_parts import degree, leading, moved
from symnef.terms.tree import Term

# A function, and its arguments after the degree.
Match = tuple[Callable[..., Expr], *tuple[Value, ...]]

_SHIFTS = (0, 1, -1, 2)


def of_families(window: Window, term: Term, transcriber: Transcriber) -> Iterator[Expr]:
    """p_k and tau_k, at the point that the first terms suggest, for each mean in the term."""
    samples, n = window.samples, Symbol(window.n.label)
    laws = {
        x.args[place:]: None
        for x in term.walk()
        if x.op in DEFINITIONS and (place := DEFINITIONS[x.op].mean) is not None
    }
    try:
        first = window.term(1).over(window.term(0)) if window.term(0) else ZERO
    except Undefined:
        return
    known = {*samples.problem.reals, *samples.problem.values}
    for mean, *V in (x for x in laws if first and known.issuperset(x[0].free)):
        family, mu = transcriber.family(V), samples.parameter(mean)
        for kind, point in (("p", first + mu), ("tau", first), ("p", mu - first), ("tau", -first)):
            yield transcriber.polynomial(kind, family, n, *map(samples.written, (point, mu)))


def inside(window: Window, term: Term, transcriber: Transcriber) -> Iterator[Expr]:
    """The polynomials that the term has, at degrees near the index."""
    n, problem = window.n.label, window.samples.problem
    for x in dict.fromkeys(term.walk()):
        names = {key for argument in x.args[1:] for key in argument.free}
        if x.op in ("p", "tau") and names <= {*problem.reals, *problem.values}:
            for shift in _SHIFTS[:3]:
                mean, *V = x.args[2:]
                place = (Symbol(n) + shift, *map(transcriber.of, (x.args[1], mean)))
                yield transcriber.polynomial(x.op, transcriber.family(V), *place)


def classical(window: Window, recurrence: Sequence[Value]) -> Iterator[Expr]:
    """From a recurrence of order 2.

    If P_(n+1) = A_n P_n - B_n P_(n-1), each hypergeometric multiple of P has the same
    B_n/(A_(n-1) A_n), and the parameters are read off its factors.
    """
    (low, middle, high), n = recurrence, window.n
    if not middle:
        return
    invariant = (moved(low, n, 1) * high).over(middle * moved(middle, n, 1))
    for shift in _SHIFTS:
        for function, *arguments in _matches(moved(invariant, n, -2 - shift), n):
            place = Symbol(n.label) + shift
            yield function(place, *map(window.samples.factored, arguments), evaluate=False)


def _matches(invariant: Value, n: Variable) -> Iterator[Match]:
    t = n.value
    for function, B in (
        (sympy.hermite_prob, t),
        (sympy.hermite, t / 2),
        (sympy.legendre, (t * t).over(4 * t * t - 1)),
    ):
        if n not in (square := B.over(invariant)).free:
            own = [x for x in roots([-square, ZERO, ONE]) if x.top.leading_coefficient() > 0]
            yield from ((function, x) for x in own)
    rest = invariant.over(t)
    below = rest.denominator
    top, poles = rest * below, [x - t for x in _linear(below, n)]
    pole = next((x for x in poles if x - 1 in poles), None)
    if pole is None or degree(below, n) != 2 or degree(top, n) > 1:
        return
    scale = leading(top, n).over(leading(below, n))
    if not degree(top, n):
        yield functions.charlier, scale - pole, scale
        return
    offset = top.over(leading(top, n)) - t
    if scale * 4 == ONE:
        yield assoc_laguerre, offset, offset + 1 - 2 * pole
    for c in roots([scale, 2 * scale - 1, scale]) if scale * 4 != ONE else ():
        yield functions.meixner, ((offset + 1) * c - pole * (1 + c)).over(1 - c), offset + 1, c


def _linear(polynomial: Value, n: Variable) -> list[Value]:
    return [x.over(leading(x, n)) for x, _ in polynomial.factors()[1] if degree(x, n) == 1]
