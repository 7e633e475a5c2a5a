"""A pasted equation, as typed text."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from symnef.language.declarations import is_bound
from symnef.language.latex.conditions import (
    INTRODUCTIONS,
    chained,
    conditions,
    of_case,
    relation,
    require_no_list,
)
from symnef.language.latex.expressions import Expressions
from symnef.language.latex.groups import RELATIONS, grouped, walk
from symnef.language.latex.pieces import Piece, Translation, filled, joined
from symnef.language.latex.rows import Known, Row, Scope
from symnef.language.latex.symbols import GAPS, WIDE, Token
from symnef.language.source import Source
from symnef.language.spelling import GREEK, as_typed, spelled
from symnef.language.syntax import require_short
from symnef.language.vocabulary import built_in

_NUMBER = re.compile(r"[A-Z]?[0-9.]+[a-z]?")
_SHORT_WORDS = ("mu", "pi", "ln")
_OF_SHORT_FORM = (("V", "'"), ("p", "_"), ("tau", "_"))


def is_latex(text: str) -> bool:
    """Whether it has a backslash, or is between dollar signs."""
    return "\\" in text or text.lstrip().startswith("$")


def translated(text: str, known: Known, is_definition: bool = False) -> list[Translation]:
    r"""The typed text of a statement or an expression; with `cases`, one for each.

    >>> translated(r"\sum_{j=0}^n \binom{n}{j} = 2^n.", Known((), {}, max))[0].text
    'sum(binomial(n, j), j, 0, n) = 2^n'
    """
    source = Source(text)
    tokens = _trimmed(_tokens(source))
    _require_plain_letters(source, tokens, known)
    pairs = [*walk(tokens)]
    bare = {*_bare(tokens)}
    has_integral = any(x.text == r"\int" for x, _ in pairs)
    is_short = any(after and (x.text, after.text) in _OF_SHORT_FORM for x, after in pairs)
    is_short &= "V" not in (*known.declared, *known.own)
    found: list[Translation] = []
    count = 1
    while len(found) < count:
        scope = Scope(source, known, bare, has_integral, len(found), is_short)
        row = Expressions(scope, tokens, len(text.rstrip()))
        piece = _definition(row) if is_definition else _statement(row)
        found.append(Translation(piece.text, source, piece.places))
        count = len(scope.cases)
    return found


def _bare(tokens: Sequence[Token]) -> Iterator[str]:
    """The names, such as x and z_1, that stand before no bracket."""
    for place, token in enumerate(tokens):
        yield from _bare(token.inside)
        name, after = token.text, tokens[place + 1 : place + 9]
        if len(after) > 1 and after[0].text == "_":
            label = "".join(x.text for x in after[1].inside or after[1:2])
            name, after = f"{name}_{label}", [*dropwhile(lambda x: x.text == "'", after[2:])]
            after = after[2:] if after and after[0].text == "^" else after
            after = after[0].inside if after and after[0].text == "{" else after
        if token.is_variable and not (after and after[0].text in ("(", "[")):
            yield as_typed(spelled(name))


def head(text: str) -> tuple[str, int] | None:
    """The name of the function that a definition starts with, and how many arguments it has."""
    source = Source(text)
    tokens = _tokens(source)
    row = Expressions(Scope(source, Known((), {}, lambda *_: True), (), False), tokens, 0)
    name, (below, _, _), bracket = row.next(), row.scripts(), row.bracket("(", "[")
    if not name.is_variable or not (below or bracket):
        return None
    count = len(row.inside(bracket).split(",", ";")) if bracket else 0
    label = "".join(below.texts) if below else ""
    if count and label.isdigit() and sum(x.text in ("=", ":=") for x in tokens) == 1:
        return spelled(f"{name.text}_{label}"), count
    return name.text, count + (len(below.split(",")) if below else 0)


def _tokens(source: Source) -> tuple[Token, ...]:
    require_short(len(source.text))
    return grouped(source)


def _trimmed(tokens: Sequence[Token]) -> list[Token]:
    """Without closing punctuation, or an equation's number after a wide space."""
    kept = list(tokens)
    while kept:
        last = kept[-1]
        is_number = last.text == "(" and _NUMBER.fullmatch("".join(x.text for x in last.inside))
        if last.text in GAPS or (is_number and [x.text for x in kept[-2:-1]] in ([WIDE], [","])):
            kept.pop()
        elif len(kept) == 1 and last.text == "{":
            kept = list(last.inside)
        else:
            break
    return kept


def _require_plain_letters(source: Source, tokens: Sequence[Token], known: Known) -> None:
    r"""Refuse sin and mu without their backslash, and l beside \ell."""
    words = {*built_in(), *map(as_typed, GREEK.values()), *known.declared, *known.own}
    spellings: dict[str, str] = {}
    letters = {x.at: x for x, _ in walk(tokens) if x.kind == "letter"}
    for at, token in letters.items():
        found = re.compile(r"\\?[A-Za-z]+|.").match(source.text, at)
        word = found[0] if found else ""
        if word in words and at - 1 not in letters and (len(word) > 2 or word in _SHORT_WORDS):
            message = f"{word} may be one name or a product; write \\{word} or \\mathrm{{{word}}}"
            raise source.error(f"{message}, or put spaces between its letters", at)
        spelling = word if word.startswith("\\") else word[:1]
        if spelling.isascii() and spellings.setdefault(token.text, spelling) != spelling:
            message = f"{spellings[token.text]} and {spelling} may be one variable or two"
            raise source.error(f"{message}; spell them alike, or rename one", at)


def _statement(row: Row) -> Piece:
    given: list[Piece] = []
    if row.peek().text in INTRODUCTIONS:
        ends = [n for mark in (":", WIDE) for n, text in enumerate(row.texts) if text == mark]
        if not ends:
            raise row.error(r"put a colon or \quad between these conditions and the statement")
        given = conditions(row.over(row.tokens[: ends[0]]))
        row.place = ends[0] + 1
        row.take(WIDE)
    row.tokens = _apart(row.tokens)
    if {r"\over", r"\choose"} & {*row.texts} and not {*RELATIONS} & {*row.texts}:
        return row.whole()
    sides, signs = relation(row)
    if ":=" in signs and not re.match(r"\w+[(\[]", sides[0].text):
        message = "this defines a name, so there is nothing to check; write = to check it"
        raise row.error(message, sides[0].at)
    if row.peek().kind != "word" and row.peek().text not in (*GAPS, r"\forall"):
        row.finish()
    if len(signs) == 1 and sides[-1].names:
        rest = [*dropwhile(lambda x: x.text in (",", WIDE), row.rest)]
        require_no_list(row, sides, signs, rest, r"\text{ for }")
    given += conditions(row)
    given += of_case(row) if row.scope.cases else []
    if given and not signs:
        raise row.error("conditions and cases belong to a statement, with =", given[0].at)
    claim = chained(sides, signs)
    spoken = {name for x in given for name in x.names}
    if "i" in claim.names - spoken - {*row.scope.known.declared}:
        at = claim.places[next(re.finditer(r"\bi\b", claim.text)).start()]
        message = "i may be the imaginary unit, which is not in the language, or a variable"
        if not row.is_italic(at):
            raise row.error(rf"{message}; give its range, or write \mathit{{i}}", at)
    # After a comma, the names of 0 < x, y < 1 would be taken for one list.
    halves = (re.fullmatch(r"([^<>]+) [<>]=? \w+", x.text) for x in given[:-1])
    is_apart = any(is_bound(x[1]) for x in halves if x)
    listed = joined(" and " if is_apart else ", ", given, row.end)
    return filled("#1 for #2", claim.at, claim, listed) if given else claim


def _apart(tokens: list[Token]) -> list[Token]:
    r"""With a gap before a last bracket that holds conditions, as in x^2 > 0 \ (x > 0)."""
    last = tokens[-1] if tokens else Token("", 0)
    if last.text == "(" and {x.text for x in last.inside} & {"<", "<=", ">", ">=", "!=", r"\in"}:
        return [*tokens[:-1], Token(WIDE, last.at), last] if last.is_spaced else tokens
    return tokens


def _definition(row: Row) -> Piece:
    parts = [part for part in row.split(*GAPS[:2], *GAPS[3:], "and") if part.tokens]
    equations: list[Piece] = []
    for part in parts:
        equations.append(chained(*relation(part)))
        if part.peek().text in INTRODUCTIONS:
            raise part.error("a definition takes no conditions")
        part.finish()
    if row.scope.cases:
        raise row.error("a definition takes no cases; its first values follow commas", 0)
    return joined(", ", equations, row.end)
