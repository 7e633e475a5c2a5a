"""What follows a claim: comparisons, sets and words, as the conditions of the typed language."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from symnef.language.declarations import may_start_list
from symnef.language.latex.groups import RELATIONS
from symnef.language.latex.pieces import Piece, filled
from symnef.language.latex.rows import Row
from symnef.language.latex.sets import enumeration, membership
from symnef.language.latex.symbols import DOTS, GAPS, WIDE, Token
from symnef.language.spelling import are_mixed, looks_real, spelled
from symnef.language.tokens import QUANTIFIERS
from symnef.runtime.errors import SymnefError

INTRODUCTIONS = ("for", "if", "when", "whenever", "where", "with", "provided", r"\forall")

_FILLERS = (*QUANTIFIERS, "that", "is", "are", "an")
_KINDS = {
    **{word: word.removesuffix("s") for word in ("integer", "integers", "real", "odd", "even")},
    "positive": "#1 > 0",
    "nonnegative": "#1 >= 0",
}
_OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def relation(row: Row) -> tuple[list[Piece], list[str]]:
    """The sides of a chain, and the signs between them."""
    sides, signs = [row.expression()], list[str]()
    while sign := row.take(*RELATIONS):
        signs.append(sign.text)
        sides.append(row.expression())
    return sides, signs


def chained(sides: Sequence[Piece], signs: Sequence[str]) -> Piece:
    later = "".join(f" {sign.lstrip(':')} #{n}" for n, sign in enumerate(signs, 2))
    return filled(f"#1{later}", sides[0].at, *sides)


@dataclass
class _Names:
    """A list of bare names that is still open, and the words such as odd that stand before it."""

    names: list[Piece] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    has_and: bool = False


def conditions(row: Row, is_introduced: bool = False) -> list[Piece]:
    """All the rest. Without a word such as "for", it must not look like a second claim."""
    found: list[Piece] = []
    listed = _Names()
    while not row.is_over:
        token = row.peek()
        if token.text == "(" and _has_condition(token):
            found += conditions(row.inside(row.next()), True)
            listed = _Names()
        elif token.text in (*GAPS, *INTRODUCTIONS, "and") or _is_word(token, _FILLERS):
            is_introduced |= row.next().text in INTRODUCTIONS
            listed.has_and |= token.text == "and" and bool(listed.names)
            if token.text in (*INTRODUCTIONS, *QUANTIFIERS, WIDE, ";"):
                listed = _Names()
        else:
            if words := _words(row):
                listed = _Names(words=words)
                if not row.has_factor() and row.peek().text != "-":
                    raise row.error(f"put '{words[-1]}' beside the name that it is about", token.at)
            pieces, listed = _condition(row, listed, is_introduced, bool(found))
            found += pieces
    return list({piece.text: piece for piece in found}.values())


def _words(row: Row) -> list[str]:
    """The words that come next, as in "is an odd integer"."""
    found: list[str] = []
    while _is_word(row.peek(), (*_KINDS, "is", "are", "an")):
        found.append(row.next().text)
    return [word for word in found if word in _KINDS]


def _condition(
    row: Row, listed: _Names, is_introduced: bool, is_later: bool
) -> tuple[list[Piece], _Names]:
    """What a name or a comparison says, and the list that is open after it."""
    at = row.peek().at
    sides, signs = relation(row)
    first = sides[0]
    if not signs and not first.is_name:
        raise row.error(r"expected a condition, such as k \ge 1", first.at)
    after = _words(row)
    is_bare = not signs and row.peek().text != r"\in"
    if listed.names and not is_bare:
        listed = _shared(row, listed, sides, signs, at)
    words, subjects = [*listed.words, *after], [*listed.names, *(x for x in sides if x.is_name)]
    may_differ = {*words} - {"real"} and "integers" not in words
    is_unlike = may_differ and are_mixed(x.text for x in subjects)
    if listed.names and ((listed.words and after) or is_unlike):
        raise _unclear(row, listed.names[0], first, at)
    if words and len(sides) > 1:
        subjects = [*listed.names, *_described(row, sides, listed.words, after)]
    found = [_declared(_KINDS[word], x) for x in subjects for word in words]
    if not is_bare:
        found += _stated(row, listed.names, sides, signs, is_introduced)
        is_open = signs and row.peek().text == "," and sides[-1].is_name
        if is_open and may_start_list(sides[-2].text, sides[-1].text, row.peek(1).text):
            require_no_list(row, sides, signs, row.rest[1:], WIDE)
        return found, _Names()
    is_stray = not is_introduced or (is_later and row.peek(-2).text == ",")
    goes_on = row.peek().text == "," and row.peek(1).is_variable
    if is_stray and not (words or goes_on):
        raise row.error("a name alone is no condition", first.at)
    return found, _Names() if after else replace(listed, names=subjects)


def _unclear(row: Row, earlier: Piece, later: Piece, at: int, gap: str = WIDE) -> SymnefError:
    """With the line in which a `gap` sets the two apart."""
    apart = row.scope.source.edited((at, at, f" {gap} "))
    return row.error(
        f"{earlier.text} and {later.text} may be one list; state each in full or, if they are "
        f"apart, write '{apart}'",
        at,
    )


def _shared(
    row: Row, listed: _Names, sides: Sequence[Piece], signs: Sequence[str], at: int
) -> _Names:
    r"""What a condition shares with the names before it: all of them in k, l \ge 1."""
    first, earlier = sides[0], {x.text for x in listed.names}
    is_plural = "integers" in listed.words
    is_repeated = all(any(name in x.names for x in sides) for name in earlier)
    if not first.names or (is_repeated and (first.is_name or first.names == earlier)):
        return _Names(words=listed.words * (is_plural and first.is_name))
    is_mixed = are_mixed((*earlier, first.text))
    is_unclear = (is_mixed or listed.has_and) if signs else (is_mixed and listed.has_and)
    if is_unclear or not first.is_name or (listed.words and not is_plural):
        raise _unclear(row, listed.names[0], first, at)
    return listed


def _described(
    row: Row, sides: Sequence[Piece], before: Sequence[str], after: Sequence[str]
) -> list[Piece]:
    """The names in a comparison that the words before or after it are about."""
    names, words = [x for x in sides if x.is_name], {*before, *after}
    are_whole = words == {"integers"} and not any(looks_real(spelled(x.text)) for x in names)
    is_after_other = after and sides[-1].names and not sides[-1].is_name  # as in k < n + 1 even
    if (len(names) == 1 and not is_after_other) or (names and are_whole):
        return names
    if len(sides) == len(names) == 2 and not after and "integers" not in words:
        return names[:1]
    raise row.error("declare one name at a time, as in k odd", sides[0].at)


def require_no_list(
    row: Row, sides: Sequence[Piece], signs: Sequence[str], rest: Sequence[Token], gap: str
) -> None:
    """Refuse 0 < x, y, z < 1, of which 0 < x has been read. A `gap` would end the list."""
    ahead = row.over(rest)
    while signs and signs[-1][0] in "<>" and ahead.peek().is_variable:
        (name, *_), later = relation(ahead)
        if not name.is_name or any(name.text in x.names for x in sides):
            return
        if later and later[0][0] == signs[-1][0]:
            raise _unclear(row, sides[-1], name, rest[0].at, gap)
        if later or not ahead.take(",", WIDE):
            return


def _is_word(token: Token, words: Sequence[str] | dict[str, str]) -> bool:
    return token.kind == "word" and token.text in words


def _has_condition(group: Token) -> bool:
    return any(x.text in (*RELATIONS, r"\in") or x.kind == "word" for x in group.inside)


def _declared(kind: str, name: Piece) -> Piece:
    return filled(kind if "#" in kind else f"#1 {kind}", name.at, name)


def _stated(
    row: Row, names: list[Piece], sides: list[Piece], signs: list[str], is_introduced: bool
) -> list[Piece]:
    r"""One condition, which is also about the `names` before it, as in k, l \ge 1."""
    first, subjects = sides[0], [*names, sides[0]]
    if not signs:
        row.next()
        templates = membership(row)
        return [filled(text, x.at, x, *parts) for x in subjects for text, *parts in templates]
    if signs == ["="] and first.is_name and row.peek().text == "," and _has_dots(row):
        templates = enumeration(row, sides[1])
        return [filled(text, x.at, x, *parts) for x in subjects for text, *parts in templates]
    is_simple = any(x.is_name or x.text in [f"abs({n})" for n in x.names] for x in sides)
    if not is_introduced and ("=" in signs or not is_simple):
        raise row.error(
            r"this may be a condition or a second statement; write \text{for } before a "
            "condition, and give one statement at a time",
            first.at,
        )
    return [chained([x, *sides[1:]], signs) for x in subjects]


def _has_dots(row: Row) -> bool:
    stop = next((x for x in row.texts if x in (DOTS, *RELATIONS)), "")
    return stop == DOTS


def of_case(row: Row) -> list[Piece]:
    """The conditions of the case that is being read."""
    scope = row.scope
    own = row.over(scope.cases[scope.case])
    if [x for x in own.texts if x not in GAPS] not in (["otherwise"], ["else"]):
        return conditions(own, True)
    found: list[Piece] = []
    for other in (*scope.cases[: scope.case], *scope.cases[scope.case + 1 :]):
        stated = conditions(row.over(other), True)
        words = stated[0].text.split() if len(stated) == 1 else []
        opposite = _OPPOSITE | {"odd": "even", "even": "odd"}
        if sum(word in opposite for word in words) != 1:
            message = "'otherwise' is read only after single comparisons; write its conditions"
            raise row.error(message, own.peek().at)
        found.append(filled(" ".join(opposite.get(x, x) for x in words), own.peek().at))
    return found
