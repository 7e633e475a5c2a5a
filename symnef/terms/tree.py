"""The checker's own trees. Unlike sympy's, they never simplify, so no pole can cancel unseen.

    number, name, constant    `data` is an fmpq, a name, or an irrational sympy number
    add, mul, pow             arithmetic
    sum, prod                 (body, lo, hi), over the name in `data`
    series                    (body, lo): the sum up to infinity, over the name in `data`
    integrate                 (body, lo, hi), over the name in `data`
    infinity                  a bound of an integral; `data` is "oo" or "-oo"
    diff, coeff               (body, count), in the name in `data`
    E                         (body, mean, coefficients of V...), over the name in `data`
    let                       (body, value), with the value for the name in `data`
    sequence                  (rule, first values, n): u(n). The rule lists the w_0, w_1, ..., g of
                              u(i + 1) = w_0 u(i) + w_1 u(i - 1) + ... + g, for the i in `data`
    list                      the entries of an argument that is a list
    p, tau                    (degree, point, mean, coefficients of V...)
    inside                    (mean, gaps...): the mean, if each gap has a sign in `data`
    when                      (gap, value, otherwise), by whether the gap has a sign in `data`
    trusted                   (value, margins...): the value of the expression whose text is `data`,
                              by analysis; it is finite where each margin is positive
    norm, part                (degree, the model's symbols...); `data` gives the value

Any other `op` is a function that `symnef.definitions` has a record of.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from functools import partial
from typing import Protocol, TypeAlias, cast
from weakref import WeakValueDictionary

from flint import fmpq
from sympy import Expr

from symnef.exact.constraints import Constraint
from symnef.exact.sign_sets import Signs

LIMITS = frozenset({"series", "integrate"})
# The binders whose name is a whole number.
COUNTERS = frozenset({"sum", "prod", "sequence", "series"})
BINDERS = frozenset({"diff", "coeff", "E", "let", *COUNTERS, *LIMITS})
NORMS = frozenset({"norm", "part"})


class ModelNorm(Protocol):
    """The function `norm` or `part` of a model, from a degree to a sympy expression."""

    def __call__(self, degree: int) -> Expr: ...

    @property
    def domain(self) -> list[Constraint]:
        """What the model's symbols keep."""
        ...

    def conditions(self, degree: int) -> list[Constraint]:
        """Where the formula of this degree is the norm."""
        ...

    def left_out(self, degree: int) -> list[Expr]:
        """Each case that the `conditions` leave out is a zero of one of these."""
        ...

    def at(self, values: Mapping[str, Expr]) -> ModelNorm:
        """The same function of the model that has these values."""
        ...

    @property
    def known_degrees(self) -> int:
        """How many parts have been worked out."""
        ...


Data: TypeAlias = fmpq | str | Expr | Signs | ModelNorm | None
Linear = dict[str, fmpq]

_TERMS: WeakValueDictionary[Hashable, Term] = WeakValueDictionary()


class Term:
    """An operation on terms. `free` lists the names that its value depends on.

    Equal terms are one object, so they compare and hash at no cost.
    """

    __slots__ = ("__weakref__", "args", "data", "free", "op")
    op: str
    args: tuple[Term, ...]
    data: Data
    free: tuple[str, ...]

    def __new__(cls, op: str, *args: Term, data: Data = None) -> Term:
        # An fmpq hashes slowly.
        key = op, args, (int(data.p), int(data.q)) if isinstance(data, fmpq) else data
        if (term := _TERMS.get(key)) is not None:
            return term
        term = super().__new__(cls)
        term.op, term.args, term.data = op, args, data
        free = [set(argument.free) for argument in args]
        if op in ("name", "diff"):
            free.append({term.label})
        elif op in BINDERS:
            free[0].discard(term.label)
        term.free = tuple(sorted(set().union(*free)))
        return _TERMS.setdefault(key, term)

    def __reduce__(self) -> tuple[Callable[..., Term], tuple[object, ...]]:
        return partial(Term, data=self.data), (self.op, *self.args)

    @property
    def label(self) -> str:
        """The name that it is, or that it binds."""
        return cast(str, self.data)

    @property
    def number(self) -> fmpq:
        return cast(fmpq, self.data)

    @property
    def constant(self) -> Expr:
        return cast(Expr, self.data)

    @property
    def signs(self) -> Signs:
        return cast(Signs, self.data)

    @property
    def norm(self) -> ModelNorm:
        return cast(ModelNorm, self.data)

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


def number(value: int | fmpq) -> Term:
    return Term("number", data=fmpq(value))


def name(text: str) -> Term:
    return Term("name", data=text)


INFINITY, MINUS_INFINITY = Term("infinity", data="oo"), Term("infinity", data="-oo")


def is_observation(text: str) -> bool:
    """Whether `E` binds the name: y, and its independent copies y_1, y2, ...."""
    return text.rstrip("0123456789") in ("y", "y_")


def factors(term: Term) -> list[Term]:
    """The factors of a product, however it is bracketed."""
    return [f for part in term.args for f in factors(part)] if term.op == "mul" else [term]


def linear(term: Term) -> Linear | None:
    """The coefficient of each name, and the constant under "", if the term is that simple."""
    if term.op == "number":
        return {"": term.number}
    if term.op == "name":
        return {"": fmpq(0), term.label: fmpq(1)}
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
        total: Linear = {
            key: sum((part.get(key, fmpq(0)) for part in parts), fmpq(0)) for key in names
        }
    else:
        total = varying[0] if varying else {"": fmpq(1)}
        for part in parts:
            if len(part) == 1:
                total = {key: c * part[""] for key, c in total.items()}
    return {key: c for key, c in total.items() if c or not key}


def is_whole(term: Term, wholes: Collection[str]) -> bool:
    """Whether it is plainly a whole number, if these names are."""
    if (form := linear(term)) is None:
        return False
    return all(c.q == 1 and (not key or key in wholes) for key, c in form.items())


def from_linear(form: Linear) -> Term:
    parts = [name(key) if c == 1 else number(c) * name(key) for key, c in form.items() if key]
    parts += [number(form[""])] if form[""] or not parts else []
    return Term("add", *parts) if len(parts) > 1 else parts[0]
