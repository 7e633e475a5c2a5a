"""A place among the tokens of one bracket, and what is known of the whole formula."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from symnef.language.latex.groups import CLOSERS
from symnef.language.latex.pieces import Piece
from symnef.language.latex.symbols import Token
from symnef.language.source import Source
from symnef.runtime.errors import SymnefError


class Known(NamedTuple):
    """The `declared` variables, and the user's `own` functions with how many arguments each takes.

    `may_use` says whether one of those functions may have a name free in its formula.
    """

    declared: Collection[str]
    own: Mapping[str, int]
    may_use: Callable[[str, str], bool]


@dataclass
class Scope:
    """One reading of a formula. Of a `cases` environment, it takes the row `case`.

    `bare` are the names that somewhere stand without a bracket after them. It
    `has_short_form` if a V without an argument is the variance at mu.
    """

    source: Source
    known: Known
    bare: Collection[str]
    has_integral: bool
    case: int = 0
    has_short_form: bool = False
    cases: list[Sequence[Token]] = field(default_factory=list)
    bound: list[str] = field(default_factory=list)
    observation: str = "y"
    depth: int = 0


class Factor(NamedTuple):
    """A factor, its first token, and the * or / before it, if any."""

    sign: str
    first: Token
    piece: Piece
    is_bracket: bool


class Row(ABC):
    """Tokens that are read from left to right. `end` is the place to blame if one is missing."""

    def __init__(self, scope: Scope, tokens: Sequence[Token], end: int) -> None:
        self.scope, self.tokens, self.end = scope, list(tokens), end
        self.place = 0
        self.summed: set[str] = set()

    @abstractmethod
    def expression(self) -> Piece:
        """Terms, as far as they go."""

    @abstractmethod
    def factors(self) -> list[Factor]:
        """The factors of one term."""

    @abstractmethod
    def factor(self) -> Piece:
        """An operand with its power or factorial."""

    @abstractmethod
    def product(self, factors: Sequence[Factor]) -> Piece:
        """Those factors as one piece."""

    @abstractmethod
    def has_factor(self) -> bool:
        """Whether a factor starts here."""

    @property
    def rest(self) -> list[Token]:
        return self.tokens[self.place :]

    @property
    def is_over(self) -> bool:
        return self.place >= len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        place = self.place + ahead
        return self.tokens[place] if 0 <= place < len(self.tokens) else Token("", self.end)

    def next(self) -> Token:
        self.place += 1
        return self.peek(-1)

    def take(self, *texts: str) -> Token | None:
        """The next token, if it is one of these."""
        return self.next() if self.peek().text in texts else None

    def error(self, message: str, at: int | None = None) -> SymnefError:
        return self.scope.source.error(message, self.peek().at if at is None else at)

    def is_italic(self, at: int) -> bool:
        r"""Whether the letter at this place is in \mathit, which says that it is a variable."""
        return self.scope.source.text.startswith(r"\mathit", at)

    def over(self, tokens: Sequence[Token], end: int | None = None) -> Self:
        """A row of other tokens."""
        return type(self)(self.scope, tokens, self.peek().at if end is None else end)

    def inside(self, group: Token) -> Self:
        if group.closes != CLOSERS[group.text]:
            raise self.error(f"this '{group.text}' is closed by '{group.closes}'", group.at)
        return self.over(group.inside, (group.inside or [group])[-1].at)

    def argument(self) -> Self:
        """What TeX takes for an argument: a group in braces, or else one token."""
        token = self.peek()
        if token.text == "{":
            return self.inside(self.next())
        if not token.text or token.kind == "group" or token.text in ("-", "^", "_"):
            raise self.error("expected one symbol here, or a group in braces")
        count = {r"\frac": 3, r"\binom": 3, r"\sqrt": 2}.get(token.text, 1)
        self.place += count
        return self.over(self.tokens[self.place - count : self.place], token.at)

    def scripts(self) -> tuple[Self | None, Self | None, int]:
        """The subscript, the superscript and the number of primes, in any order."""
        found: dict[str, Self] = {}
        primes = 0
        while mark := self.take("_", "^", "'"):
            if mark.text == "'":
                primes += 1
            elif mark.text in found:
                raise self.error(f"a second {mark.text} has two readings; add braces", mark.at)
            elif {*(script := self.argument()).texts} == {r"\prime"}:
                primes += len(script.tokens)
            else:
                found[mark.text] = script
        return found.get("_"), found.get("^"), primes

    @property
    def texts(self) -> list[str]:
        return [token.text for token in self.rest]

    def bracket(self, *opening: str) -> Token | None:
        """The bracket that comes next, if any, even in braces as sympy writes it. It stays."""
        token = self.peek()
        if token.text == "{" and len(token.inside) == 1:
            token = token.inside[0]
        return token if token.text in (opening or ("(",)) else None

    def split(self, *separators: str) -> list[Self]:
        """The rest, in parts."""
        parts: list[Self] = []
        start = self.place
        while not self.is_over:
            if (token := self.next()).text in separators:
                parts.append(self.over(self.tokens[start : self.place - 1], token.at))
                start = self.place
        return [*parts, self.over(self.tokens[start:], self.end)]

    def whole(self) -> Piece:
        """All the rest, as one expression."""
        piece = self.expression()
        self.finish()
        return piece

    def listed(self) -> list[Piece]:
        """All the rest, as arguments."""
        return [part.whole() for part in self.split(",", ";")]

    def finish(self) -> None:
        if not self.is_over:
            raise self.unexpected()

    def unexpected(self) -> SymnefError:
        token = self.peek()
        if advice := _ADVICE.get(token.text):
            return self.error(advice)
        if token.kind == "word":
            return self.error(f"the word '{token.text}' is not read here")
        if token.text.startswith("\\") and token.kind == "symbol":
            return self.error(f"{token.text} is not read here")
        return self.error(
            f"'{token.text}' cannot stand here" if token.text else "expected an expression here"
        )


_ADVICE = {
    text: advice
    for texts, advice in {
        r"\pm \mp": "this has two readings, + and -; state each",
        r"\dots": r"the terms that the dots stand for are not said; write \sum or \prod",
        r"\\": "this line may start another equation; give one at a time",
        r"\quad": r"a wide space has two readings; write \cdot, or \text{for } before conditions",
        r"\mathbf \boldsymbol \bm \vec \langle": "vectors are not in the language",
        r"\lim \limsup \liminf \to": "limits are not in the language",
        r"\approx \sim \lesssim \gtrsim \ll \gg \propto \equiv \simeq \asymp": (
            r"a statement has =, \le, <, \ge or >"
        ),
        r"\mathbb{1} \mathbb{I}": r"write an indicator as \delta_{k,l}, or with cases",
        r"\overset": "only a reason, such as (a), is read over a relation",
        "_": "this takes no subscript; write a rising factorial as (a)_k",
        "'": r"a prime belongs to a function, as in V'(\mu); or write \frac{d}{dx}",
        ",": "a comma separates arguments or conditions; write a decimal as 0.5",
    }.items()
    for text in texts.split()
}
