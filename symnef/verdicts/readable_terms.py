"""The kernel's terms and values as people write them, and as formulas of a proof."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count
from typing import Any, cast

from flint import fmpq

from symnef.kernel.rational import Value
from symnef.kernel.session import Term
from symnef.language.syntax import Node
from symnef.typesetting import trees
from symnef.typesetting.formulas import Formula
from symnef.typesetting.trees import called, named, node
from symnef.verdicts.kernel_terms import number_term, term_of
from symnef.verdicts.kernel_text import written

_MAX_FACTORED = 400
_BINDERS = ("sum", "prod", "diff", "coeff")


class Wording:
    """Tidies the terms of one proof, and gives letters to what the certificate numbers.

    No symbol of the kernel's `statement` is given out, and no letter that is `taken`.
    """

    def __init__(self, statement: Mapping[str, Any], taken: Collection[str]) -> None:
        self._symbols = {*statement["indices"], *statement["reals"], *dict(statement["values"])}
        self._indices, self._taken = {*statement["indices"]}, {*self._symbols, *taken}
        self._wholes = {*self._indices}
        self._variance = next(_variances(["list", statement["left"], statement["right"]]), None)
        self._letters: dict[str, str] = {}
        self._sequences: dict[str, str] = {}
        self._new: list[list[tuple[Term, Term]]] = []

    def letter(self, choices: str) -> str:
        """One that has no meaning yet, and keeps this one to the end."""
        self._taken.add(found := self._unused(choices))
        return found

    def _unused(self, choices: str) -> str:
        numbered = (f"{choices[0]}_{n}" for n in count(1))
        used = {*self._taken, *self._letters.values()}
        return next(x for x in chain(choices, numbered) if x not in used)

    def afresh(self, own: Sequence[str] = ()) -> None:
        """Free the letters of bound names, between two steps.

        A lemma has its `own` indices, so these may have the letters of the statement's.
        """
        self._letters.clear()
        for name in own:
            stem = name.partition("'")[0]
            if stem in self._indices - {*own, *self._letters.values()}:
                self._letters[name] = stem

    def definitions(self) -> list[list[tuple[Term, Term]]]:
        """The equations of each sequence that has been given a letter since the last call."""
        found, self._new = self._new, []
        return found

    def name(self, name: str) -> str:
        stem = name.lstrip("#").removeprefix("real ").partition("'")[0]
        if name in self._symbols or name.rstrip("'") in self._symbols:
            return name
        if name not in self._letters:
            is_whole = "whole" in name or stem in ("i", "j", "k", "l", "n")
            own = stem * (len(stem) == 1)
            self._letters[name] = self._unused(own + ("jilmrs" if is_whole else "tsxwu"))
            self._wholes |= {self._letters[name]} if is_whole else set()
        return self._letters[name]

    def value(self, value: Value) -> Term:
        """In factors."""
        if not value or max(len(value.top), len(value.bottom)) > _MAX_FACTORED:
            return self.term(term_of(value, is_read=True))
        number, factors = value.factors()
        powers: list[Term] = []
        for factor, n in sorted(factors, key=lambda pair: _place(pair[0])):
            base = self.term(term_of(factor, is_read=True))
            if _op(base) == "add" and all(map(_is_negative, cast(list[Term], base)[1:-1])):
                base, number = (
                    self.term(term_of(-factor, is_read=True)),
                    number * fmpq(-1) ** n,
                )
            powers.append(["pow", base, n])
        if number == -1 and [n for _, n in factors] == [1]:  # y - mu
            return self.term(term_of(value, is_read=True))
        return _product([number_term(number), *powers])

    def combination(self, terms: Sequence[tuple[Value, Term]]) -> Term:
        """A sum of multiples of tidy terms, in this order."""
        return _sum([_product([self.value(c), x]) for c, x in terms], is_sorted=False)

    def term(self, term: Term, named: Mapping[str, Term] = {}) -> Term:
        """Without the tables and the names that only keep a certificate short."""
        own = partial(self.term, named=named)
        match term:
            case str():
                return named[term] if term in named else self.name(term)
            case ["let", str(name), body, given] if name[0] == "#" or not _binds(body):
                return self.term(body, {**named, name: own(given)})
            case ["polynomial", ["list", *xs], *rows]:
                return own(["add", *(_row(xs, cast(list[Term], row)) for row in rows)])
            case ["sum", j, ["mul", 1, ["pow", base, -1]], 1, k] if base == j:
                return ["harmonic", own(k)]
            case ["rgamma", x] if self._is_whole(x := own(x)):
                return ["pow", ["factorial", _sum([x, -1])], -1]
            case ["rgamma", x]:
                return ["pow", ["Gamma", own(x)], -1]
            case ["sequence", str(i), ["list", *rule], ["list", *first], n]:
                return self._sequence(i, rule, [*map(own, first)], own(n), named)
            case ["E", str(y), body, mean, *V]:
                return self._expectation(y, body, own(mean), [*map(own, V)], named)
            case ["trusted", _, given]:
                return own(given)
            case ["add", *addends]:
                return _sum([*map(own, addends)])
            case ["mul", *factors]:
                return _product([*map(own, factors)])
            case ["pow", base, int(n)]:
                return _product([["pow", own(base), n]])
            case [str(op), *args] if op != "number":
                return [op.lstrip("?"), *map(own, args)]
        return term

    def _expectation(
        self, y: str, body: Term, mean: Term, V: list[Term], named: Mapping[str, Term]
    ) -> Term:
        """As the language has it, if it can be over y and is in the statement's family."""
        is_free = "y" not in (*self._symbols, *named.values())
        letter = "y" if is_free else self.name(y)
        inner = self.term(body, {**named, y: letter})
        if is_free and self._variance and [*map(self.term, self._variance)] == V:
            return ["E", inner, mean]
        return ["E", letter, inner, mean, *V]

    def _is_whole(self, term: Term) -> bool:
        if isinstance(term, list):
            return term[0] in ("add", "mul") and all(map(self._is_whole, term[1:]))
        return isinstance(term, int) or term.rstrip("'") in self._wholes

    def _sequence(
        self, i: str, rule: list[Term], first: list[Term], n: Term, named: Mapping[str, Term]
    ) -> Term:
        """A call. The indices in its rule are further arguments."""
        *weights, rest = [self.term(x, named) for x in rule]
        index = self.name(i)
        others = sorted((names_in(["list", *weights, rest, *first]) & self._wholes) - {index})
        key = repr([self.term(["list", *rule], {**named, i: "#"}), first])
        if is_new := key not in self._sequences:
            self._sequences[key] = self.letter("uvwUVW")

        def at(place: Term) -> Term:
            return [self._sequences[key], place, *others]

        if is_new:
            earlier = [_product([w, at(_sum([index, -m]))]) for m, w in enumerate(weights)]
            start = [(at(m), 0) for m in range(len(first) - len(weights), 0)]
            start += [(at(m), x) for m, x in enumerate(first)]
            self._new.append([(at(_sum([index, 1])), _sum([*earlier, rest], False)), *start])
        return at(n)


def names_in(term: Term) -> set[str]:
    if isinstance(term, list):
        return set[str]().union(*map(names_in, term[1:])) if term[0] != "number" else set()
    return {term} if isinstance(term, str) else set()


def _variances(term: Term) -> Iterator[list[Term]]:
    """The coefficients of V in each polynomial of a family and each expectation."""
    match term:
        case ["E" | "p" | "tau", _, _, _, *V]:
            yield V
        case [str(op), *args] if op not in ("trusted", "number"):
            yield from (V for x in args for V in _variances(x))


def _op(term: Term) -> object:
    return term[0] if isinstance(term, list) else None


def _binds(term: Term) -> bool:
    """Whether a value could not be put in for a name in it without more thought."""
    is_binder = _op(term) in (*_BINDERS, "E", "sequence")
    return is_binder or (isinstance(term, list) and any(map(_binds, term[1:])))


def _place(factor: Value) -> tuple[bool, int]:
    """Polynomials come before other functions, and short ones first."""
    return any(atom.args for atom in factor.atoms), len(factor.top)


def _row(bases: Sequence[Term], row: Sequence[Term]) -> Term:
    """Of a polynomial's table: the powers, and then the coefficient."""
    return ["mul", row[-1], *(["pow", x, n] for x, n in zip(bases, row, strict=False) if n)]


def _is_negative(term: Term) -> bool:
    return written(term).startswith("-")


def _sum(addends: Sequence[Term], is_sorted: bool = True) -> Term:
    """With one whole number, which is last. If `is_sorted`, it starts with a plus if it can."""
    flat = [y for x in addends for y in (cast(list[Term], x)[1:] if _op(x) == "add" else [x])]
    number = sum(x for x in flat if isinstance(x, int))
    found = [x for x in flat if not isinstance(x, int)]
    if is_sorted and all(map(_degree, found)):
        found.sort(key=lambda x: (-_degree(x), _is_negative(x), sorted(names_in(x))))
    found += [number] * bool(number or not found)
    if is_sorted and len(found) == 2 and _is_negative(found[0]) and not _is_negative(found[1]):
        found.reverse()
    return ["add", *found] if len(found) > 1 else found[0]


def _degree(term: Term) -> int:
    """Of a monomial, and 0 for anything else."""
    match term:
        case str():
            return 1
        case ["pow", str(), int(n)] if n > 0:
            return n
        case ["mul", *factors]:
            degrees = [_degree(x) for x in factors if names_in(x)]
            return sum(degrees) * all(degrees)
    return 0


def _powers(term: Term, n: int) -> Iterator[tuple[Term, int]]:
    match term:
        case ["mul", *factors]:
            yield from (pair for x in factors for pair in _powers(x, n))
        case ["pow", base, int(m)]:
            yield from _powers(base, m * n)
        case ["number", str(text)] if "/" in text:
            for digits, side in zip(text.split("/"), (n, -n), strict=True):
                yield int(digits) if len(digits) < 15 else ["number", digits], side
        case _:
            yield term, n


def _product(factors: Sequence[Term]) -> Term:
    """Whole numbers first, and divisors last."""
    above, below, numbers = list[Term](), list[Term](), [1, 1]
    for base, n in _powers(["mul", *factors], 1):
        if isinstance(base, int) and abs(n) == 1:
            numbers[n < 0] *= base
        elif n:
            (above if n > 0 else below).append(base if abs(n) == 1 else ["pow", base, abs(n)])
    if not numbers[0]:
        return 0
    above[:0] = [numbers[0]] * (numbers[0] != 1 or not above)
    below[:0] = [numbers[1]] * (numbers[1] != 1)
    above += [["pow", ["mul", *below] if len(below) > 1 else below[0], -1]] if below else []
    return ["mul", *above] if len(above) > 1 else above[0]


def shown(*chain: Term) -> Formula:
    """A tidy term, or several with the signs of relations between them."""
    text = " ".join(str(x) if place % 2 else written(x) for place, x in enumerate(chain))
    return Formula(text, partial(_relation, chain))


def _relation(chain: Sequence[Term]) -> Node:
    return node("relation", *map(_tree, chain[::2]), text=" ".join(map(str, chain[1::2])))


def _tree(term: Term) -> Node:
    match term:
        case int():
            return trees.whole(term)
        case str():
            return named(term)
        case ["number", str(text)]:
            top, *bottom = (node("number", text=x) for x in text.lstrip("-").split("/"))
            found = trees.quotient([top], bottom)
            return node("negative", found) if text[0] == "-" else found
        case ["add", *addends]:
            return node("sum", *map(_tree, addends))
        case ["mul", -1, first, *rest] if _op(first) != "pow" or cast(list[Term], first)[2] != -1:
            return node("negative", _tree(["mul", first, *rest]))
        case ["mul", first, *rest]:
            return node("product", _tree(first), *map(_factor, rest))
        case ["pow", base, -1]:
            return trees.quotient([], [_tree(base)])
        case ["pow", base, ["number", "1/2"]]:
            return called("sqrt", _tree(base))
        case ["pow", base, exponent]:
            return node("power", _tree(base), _tree(exponent))
        case ["list", *entries]:
            return node("list", *map(_tree, entries))
        case ["p" | "tau" as op, k, y, mean, *_]:
            return called(op, *map(_tree, (k, y, mean)))
        case ["E", y, body, mean, *V]:
            variance = _sum([_product([c, ["pow", "mu", n]]) for n, c in enumerate(V)])
            law = called("NEF", _tree(variance), _relation(["mu", "=", mean]))
            return node("expectation", _tree(body), _tree(y), law)
        case ["when", gap, yes, no]:
            return node("cases", _tree(yes), _relation([gap, ">=", 0]), _tree(no))
        case ["let", name, body, given]:
            return node("at", _tree(body), _relation([name, "=", given]))
        case [str(op), x, body, *rest] if op in _BINDERS:
            return called(op, *map(_tree, (body, x, *rest)))
        case [op, *args]:
            return called(str(op), *map(_tree, args)) if args else named(str(op))
    raise ValueError(f"{term} is no term")


def _factor(term: Term) -> Node:
    match term:
        case ["pow", base, -1]:
            return node("reciprocal", _tree(base))
    return _tree(term)
