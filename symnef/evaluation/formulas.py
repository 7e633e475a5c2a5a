"""The values of `--set`, `--variance` and model files: expressions that need no family."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from sympy import Dummy, Rational, Symbol

from symnef.exact.inputs import exact
from symnef.language.reading import number
from symnef.language.settings import Values, substitute
from symnef.runtime.errors import SymnefError

if TYPE_CHECKING:
    from symnef.evaluation.calculator import Calculator

_PLAIN_NUMBER = re.compile(r"\s*(-?[0-9]{1,99}(?:\.[0-9]{1,99})?)(?:/([1-9][0-9]{0,99}))?\s*")


class Formula:
    """A value as it was given: text, a number or a sympy expression. `names` are free in it.

    Text is evaluated as by `symnef eval`, once its names have their values. In it, a name in
    `declared` multiplies a bracket that follows it, as a one-letter name does.

    >>> from sympy import Integer
    >>> Formula("0.1 + 2λ²").at({}), Formula("sum(j, j, 1, size)").at({"size": Integer(4)})
    (2*lamda**2 + 1/10, 10)
    """

    def __init__(self, given: Any, declared: Collection[str] = (), name: str | None = None) -> None:
        """`name` is that which `--set` gives it."""
        self.given = given
        self._text: str | None = None
        if not isinstance(given, str):
            self._expression = exact(given, name or "a value")
        elif plain := _PLAIN_NUMBER.fullmatch(given):
            self._expression = number(plain[1]) / Rational(int(plain[2] or 1))
        else:  # the parser and the evaluator are not worth loading for a plain number
            from symnef.language.lowering import Lowering
            from symnef.language.source import Source
            from symnef.language.statements import read_formula

            self._text = Source(given).piece(0, len(given))
            self._expression = read_formula(given, declared, name is not None)
            with self._named():
                self._term = Lowering()(self._expression)
        own = self._expression.free_symbols if self._text is None else map(Symbol, self._term.free)
        self.symbols: list[Any] = sorted(own, key=str)
        self.names: set[str] = {symbol.name for symbol in self.symbols}

    @property
    def symbol(self) -> Symbol | None:
        """The symbol that it is, if it is no more."""
        return self._expression if isinstance(self._expression, Symbol) else None

    def at(self, values: Values) -> Any:
        """The exact value. A name that has no value stays a symbol."""
        return next(self.over(values, (), [{}]))

    def over(
        self, values: Values, pool: Sequence[Any], choices: Sequence[Mapping[str, int]]
    ) -> Iterator[Any]:
        """The value for each choice, which gives some more names each an entry of `pool`."""
        if self._text is None:
            for choice in choices:
                chosen = {name: pool[place] for name, place in choice.items()}
                yield exact(substitute(self._expression, {**values, **chosen}))
            return
        used = {name: values.get(name, Symbol(name)) for name in self.names - {*choices[0]}}
        with self._named():
            calculator, hidden = self._calculator(used | {f"{n}'": x for n, x in enumerate(pool)})
            for choice in choices:
                found = calculator.result({name: f"{place}'" for name, place in choice.items()})
                yield found.xreplace(hidden)

    def _calculator(self, values: Values) -> tuple[Calculator, dict[Any, Any]]:
        """The calculator, and a stand-in for each value that is outside the language."""
        from symnef.evaluation.calculator import Calculator
        from symnef.language.lowering import Lowering
        from symnef.terms.problems import Problem
        from symnef.terms.tree import name, number

        lower, terms, hidden = Lowering(), {}, {}
        for key, value in values.items():
            try:
                terms[key] = lower.parameter(value)
            except SymnefError:
                hidden[stand_in := Dummy(key)] = value
                terms[key] = lower(stand_in)
        reals = tuple(sorted({free for term in terms.values() for free in term.free}))
        fixed = {key: term for key, term in terms.items() if term != name(key)}
        problem = Problem(self._term, "=", number(0), (), fixed, (), reals, lower.symbols)
        return Calculator(problem), hidden

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except SymnefError as error:
            raise type(error)(f"in '{self._text}': {error}") from None
