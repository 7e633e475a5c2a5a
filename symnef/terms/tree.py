"""The checker's own trees. Unlike sympy's, they never simplify, so no pole can cancel unseen.

    number, name, constant    `data` is an fmpq, a name, or an irrational sympy number
    add, mul, pow             arithmetic
    sum, prod                 (body, lo, hi), over the name in `data`
    diff, coeff               (body, count), in the name in `data`
    E                         (body, mean, coefficients of V...), over the name in `data`
    p, tau                    (degree, point, mean, coefficients of V...)
    inverse_norm              (degree, V, v2)
    inside                    (mean, gaps...): the mean, if each gap has a sign in `data`
    connected                 (mean, mean, coefficients of V...): 0 if V vanishes between them, or 1
    when                      (gap, value, otherwise), by whether the gap has a sign in `data`
    apply                     the sympy function in `data`
    model                     (degree, the model's symbols...); `data` gives the value

Any other `op` is a function of the language, with the same arguments.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from flint import fmpq

BINDERS = frozenset({"sum", "prod", "diff", "coeff", "E"})


Slots = Mapping[str, tuple[int, ...]]

# The arguments that are degrees or bounds, in which a name is whole and at least 0.
DEGREES: Slots = {
    **dict.fromkeys(("p", "tau", "inverse_norm", "a_hat", "model"), (0,)),
    **dict.fromkeys(("hermite", "hermite_e", "laguerre", "charlier", "krawtchouk"), (0,)),
    **dict.fromkeys(("meixner", "meixner_pollaczek"), (0,)),
    **dict.fromkeys(("coeff", "diff"), (1,)),
    **dict.fromkeys(("sum", "prod"), (1, 2)),
}
# Those that must be whole numbers.
WHOLES: Slots = {
    **DEGREES,
    **dict.fromkeys(("harmonic", "double_factorial"), (0,)),
    **dict.fromkeys(("c", "stirling1", "stirling2"), (0, 1)),
    **dict.fromkeys(("binomial", "rf", "ff"), (1,)),
}
# Those that are whole numbers unless a name in them is declared real.
COUNTS: Slots = {**WHOLES, "factorial": (0,), "delta": (0, 1)}

Linear = dict[str, fmpq]

_TERMS: WeakValueDictionary[Any, Term] = WeakValueDictionary()


class Term:
    """An operation on terms. `free` lists the names that its value depends on.

    Equal terms are one object, so they compare and hash at no cost.
    """

    __slots__ = ("__weakref__", "args", "data", "free", "op")
    op: str
    args: tuple[Term, ...]
    data: Any
    free: tuple[str, ...]

    def __new__(cls, op: str, *args: Term, data: Any = None) -> Term:
        term = super().__new__(cls)
        term.op, term.args, term.data = op, args, data
        free = [set(argument.free) for argument in args]
        if op in ("name", "diff"):
            free.append({data})
        elif op in BINDERS:
            free[0].discard(data)
        term.free = tuple(sorted(set().union(*free)))
        key = (int(data.p), int(data.q)) if op == "number" else data  # an fmpq hashes slowly
        return _TERMS.setdefault((op, args, key), term)

    def __reduce__(self) -> Any:
        return partial(Term, data=self.data), (self.op, *self.args)

    def __add__(self, other: Term | int) -> Term:
        return Term("add", self, _term(other))

    def __sub__(self, other: Term | int) -> Term:
        return self + number(-1) * other

    def __mul__(self, other: Term | int) -> Term:
        return Term("mul", self, _term(other))

    def __pow__(self, other: Term | int) -> Term:
        return Term("pow", self, _term(other))

    def walk(self) -> Iterator[Term]:
        """This term and all below it."""
        yield self
        for argument in self.args:
            yield from argument.walk()


def _term(value: Term | int) -> Term:
    return value if isinstance(value, Term) else number(value)


def number(value: Any) -> Term:
    return Term("number", data=fmpq(value))


def name(text: str) -> Term:
    return Term("name", data=text)


def counted_names(term: Term, slots: Slots = COUNTS) -> set[str]:
    """The free names that stand in one of the slots."""
    found = [counted_names(argument, slots) for argument in term.args]
    if term.op in BINDERS and term.op != "diff":
        found[0].discard(term.data)
    return set().union(*found, *(term.args[place].free for place in slots.get(term.op, ())))


def factors(term: Term) -> list[Term]:
    """The factors of a product, however it is bracketed."""
    return [f for part in term.args for f in factors(part)] if term.op == "mul" else [term]


def linear(term: Term) -> Linear | None:
    """The coefficient of each name, and the constant under "", if the term is that simple."""
    if term.op == "number":
        return {"": term.data}
    if term.op == "name":
        return {"": fmpq(0), term.data: fmpq(1)}
    if term.op not in ("add", "mul", "pow"):
        return None
    parts = [part for argument in term.args if (part := linear(argument)) is not None]
    varying = [part for part in parts if len(part) > 1]
    if len(parts) < len(term.args) or len(varying) > {"mul": 1, "pow": 0}.get(term.op, len(parts)):
        return None
    if term.op == "pow":
        return {"": 1 / parts[0][""]} if parts[1][""] == -1 and parts[0][""] else None
    if term.op == "add":
        names = sorted({key for part in parts for key in part})
        total: dict[str, Any] = {
            key: sum((part.get(key, 0) for part in parts), fmpq(0)) for key in names
        }
    else:
        total = varying[0] if varying else {"": fmpq(1)}
        for part in parts:
            if len(part) == 1:
                total = {key: c * part[""] for key, c in total.items()}
    return {key: c for key, c in total.items() if c or not key}


def from_linear(form: Linear) -> Term:
    parts = [name(key) if c == 1 else number(c) * name(key) for key, c in form.items() if key]
    parts += [number(form[""])] if form[""] or not parts else []
    return Term("add", *parts) if len(parts) > 1 else parts[0]


def substituted(term: Term, values: Mapping[str, Term]) -> Term | None:
    """The term with names replaced and linear parts collected; None if a binder would interfere."""
    values = {key: value for key, value in values.items() if key in term.free}
    if not values:
        return term
    if term.op == "name":
        return values[term.data]
    if term.op in BINDERS and any(term.data in (key, *new.free) for key, new in values.items()):
        return None
    parts = [part for old in term.args if (part := substituted(old, values)) is not None]
    if len(parts) < len(term.args):
        return None
    found = Term(term.op, *parts, data=term.data)
    return found if (form := linear(found)) is None else from_linear(form)
