"""What follows a claim: comparisons, sets and words, as the conditions of the typed language."""

from collections.abc import Sequence
from itertools import pairwise

from symnef.language.latex.groups import RELATIONS
from symnef.language.latex.pieces import Piece, filled
from symnef.language.latex.rows import Row
from symnef.language.latex.symbols import BREAK, DOTS, WIDE, Token
from symnef.language.spelling import looks_real, spelled

INTRODUCTIONS = ("for", "if", "when", "whenever", "where", "with", "provided", r"\forall")
GAPS = (",", ";", ".", WIDE, BREAK)

_FILLERS = ("all", "any", "each", "every", "that", "is", "are", "an")
_KINDS = {
    **{word: word.removesuffix("s") for word in ("integer", "integers", "real", "odd", "even")},
    "positive": "#1 > 0",
    "nonnegative": "#1 >= 0",
}
_SETS = {r"\mathbb{Z}": ["#1 integer"], r"\mathbb{R}": ["#1 real"], r"\mathbb{N}": ["#1 integer"]}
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


def conditions(row: Row, is_introduced: bool = False) -> list[Piece]:
    """All the rest. Without a word such as "for", it must not look like a second claim."""
    found: list[Piece] = []
    names: list[Piece] = []
    kinds: list[str] = []
    while not row.is_over:
        token = row.peek()
        if token.text == "(" and _has_condition(token):
            found += conditions(row.inside(row.next()), True)
        elif token.text in (*GAPS, *INTRODUCTIONS, "and") or _is_word(token, _FILLERS):
            is_introduced |= row.next().text in INTRODUCTIONS
            if token.text in (*INTRODUCTIONS, WIDE, ";"):
                names, kinds = [], kinds * (not names)
        elif _is_word(token, _KINDS):
            kinds.append(_KINDS[row.next().text])
        else:
            sides, signs = relation(row)
            if not signs and not sides[0].is_name:
                raise row.error(r"expected a condition, such as k \ge 1", sides[0].at)
            while _is_word(row.peek(), (*_KINDS, "is", "are", "an")):
                kinds += filter(None, [_KINDS.get(row.next().text)])
            subjects = [*names, *[x for x in sides if x.is_name][:1]]
            found += [_declared(kind, x) for x in subjects for kind in kinds]
            if kinds and not subjects:
                raise row.error("declare one name at a time, as in k odd", sides[0].at)
            if not signs and row.peek().text != r"\in":
                is_stray = not is_introduced or (found and row.peek(-2).text == ",")
                is_listed = row.peek().text == "," and row.peek(1).is_variable
                if is_stray and not (kinds or is_listed):
                    raise row.error("a name alone is no condition", sides[0].at)
                is_closed = row.peek(-1).kind == "word"
                names, kinds = ([], []) if is_closed else (subjects, kinds)
                continue
            found += _stated(row, names, sides, signs, is_introduced)
            names, kinds = [], []
    return list({piece.text: piece for piece in found}.values())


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
        templates = _membership(row)
        return [filled(text, x.at, x, *parts) for x in subjects for text, *parts in templates]
    if signs == ["="] and first.is_name and row.peek().text == "," and _has_dots(row):
        templates = _enumeration(row, sides[1])
        return [filled(text, x.at, x, *parts) for x in subjects for text, *parts in templates]
    is_simple = any(x.is_name or x.text in [f"abs({n})" for n in x.names] for x in sides)
    if not is_introduced and ("=" in signs or not is_simple):
        raise row.error(
            r"this may be a condition or a second statement; write \text{for } before a "
            "condition, and give one statement at a time",
            first.at,
        )
    if names and not first.is_name:
        subjects = [first]
    if len({looks_real(spelled(x.text)) for x in subjects}) > 1:
        message = f"this may be about {first.text} alone or about {names[0].text} too; state each"
        raise row.error(message, first.at)
    return [chained([x, *sides[1:]], signs) for x in subjects]


def _has_dots(row: Row) -> bool:
    stop = next((x for x in row.texts if x in (DOTS, *RELATIONS)), "")
    return stop == DOTS


_Templates = list[tuple[str, *tuple[Piece, ...]]]


def _enumeration(row: Row, first: Piece) -> _Templates:
    """0, 1, 2, ... or 1, ..., n, after its first member."""
    members = [first]
    while row.take(",") and row.peek().text != DOTS:
        members.append(row.expression())
    texts = [x.text for x in members]
    are_numbers = all(x.lstrip("-").isdigit() and len(x) < 10 for x in texts)
    if not (
        row.take(DOTS) and are_numbers and all(int(b) == int(a) + 1 for a, b in pairwise(texts))
    ):
        raise row.error(r"only whole numbers in a row are read, as in 0, 1, \dots, n", first.at)
    if row.peek().text == "," and row.peek(1).text not in (*GAPS, ""):
        row.next()
    found: _Templates = [("#1 integer",), ("#1 >= #2", first)]
    return [*found, ("#1 <= #2", row.expression())] if row.has_factor() else found


def _membership(row: Row) -> _Templates:
    token = row.next()
    if token.text in ("(", "[") and len(ends := row.over(token.inside).split(",")) == 2:
        low, high = (end.whole() for end in ends)
        bounds: _Templates = [
            (f"#1 {'>' if token.text == '(' else '>='} #2", low),
            (f"#1 {'<' if token.closes == ')' else '<='} #2", high),
        ]
        kept = [
            x for x, end in zip(bounds, (low, high), strict=True) if end.text.strip("-") != "oo"
        ]
        return kept or [("#1 real",)]
    if token.text == r"\{":
        inner = row.inside(token)
        found = _enumeration(inner, inner.expression())
        inner.finish()
        return found
    if token.text not in _SETS:
        raise row.error(
            r"a set is \mathbb{Z}, \mathbb{R}, an interval or \{0, \dots, n\}", token.at
        )
    below, above, _ = row.scripts()
    found: _Templates = [(text,) for text in _SETS[token.text]]
    script, is_natural = below or above, token.text == r"\mathbb{N}"
    if script is None and not is_natural:
        return found
    if script and not (below and above):
        if sign := script.take(">=", ">", "<=", "<"):
            return [*found, (f"#1 {sign.text} #2", script.whole())]
        if is_natural and script.texts in (["0"], ["+"], ["*"]):
            return [*found, (f"#1 >= {int(script.texts != ['0'])}",)]
    raise row.error(
        r"this set has two readings, with 0 and without; write \mathbb{Z}_{\ge 0}, "
        r"\mathbb{Z}_{\ge 1} or \mathbb{R}_{>0}",
        token.at,
    )


def of_case(row: Row) -> list[Piece]:
    """The conditions of the case that is being read."""
    scope = row.scope
    own = row.over(scope.cases[scope.case])
    if [x for x in own.texts if x not in GAPS] not in (["otherwise"], ["else"]):
        return conditions(own, True)
    found: list[Piece] = []
    for other in scope.cases[: scope.case]:
        stated = conditions(row.over(other), True)
        words = stated[0].text.split() if len(stated) == 1 else []
        opposite = _OPPOSITE | {"odd": "even", "even": "odd"}
        if sum(word in opposite for word in words) != 1:
            message = "'otherwise' is read only after single comparisons; write its conditions"
            raise row.error(message, own.peek().at)
        found.append(filled(" ".join(opposite.get(x, x) for x in words), own.peek().at))
    return found
