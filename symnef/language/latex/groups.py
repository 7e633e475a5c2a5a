"""Symbols as a tree, in which each pair of brackets is one token."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from symnef.language.latex.symbols import BLANK, BREAK, COLOUR, WIDE, Token, symbols
from symnef.language.source import Source
from symnef.language.tokens import MAX_NESTING
from symnef.runtime.errors import TooLargeError

RELATIONS = ("=", ":=", "<", "<=", ">", ">=", "!=")

CLOSERS = {
    "{": "}",
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\lvert": r"\rvert",
    r"\lfloor": r"\rfloor",
    r"\lceil": r"\rceil",
    **{f"\\begin{{{x}}}": f"\\end{{{x}}}" for x in ("cases", "matrix", "smallmatrix")},
}
_ACCENTS = {r"\hat": "hat", r"\widehat": "hat", r"\tilde": "tilde", r"\widetilde": "tilde"}
_LABELS = {r"\underbrace": "_", r"\overbrace": "^"}
_OPERATORS = (*RELATIONS, "+", "-", "*", "/")


def grouped(source: Source) -> tuple[Token, ...]:
    """The tokens of the whole formula."""
    rows: list[list[Token]] = [[]]
    opened: list[Token] = []
    for token, following in pairwise([*symbols(source), Token("", 0)]):
        is_point = (token.text, following.text) == (r"\rvert", "_")
        if token.text in CLOSERS:
            opened.append(token)
            rows.append([])
            if len(opened) > MAX_NESTING:
                message = f"brackets are nested too deeply: the limit is {MAX_NESTING}"
                raise source.error(message, token.at, TooLargeError)
        elif is_point and (start := _last_blank(rows[-1])) is not None:
            blank, *inside = rows[-1][start:]
            rows[-1][start:] = [blank._replace(kind="group", inside=_tidied(source, inside, False))]
        elif token.text in CLOSERS.values():
            if not opened:
                raise source.error(f"this '{token.text}' closes nothing; remove it", token.at)
            first = opened.pop()
            is_interval = first.text in "([" and token.text in ")]"
            if token.text != CLOSERS[first.text] and not is_interval:
                raise source.error(f"expected '{CLOSERS[first.text]}' here", token.at)
            inside = _tidied(source, rows.pop(), first.text.startswith(r"\begin"))
            rows[-1].append(first._replace(kind="group", inside=inside, closes=token.text))
        elif token.text == "&" and not (opened and opened[-1].text == r"\begin{cases}"):
            continue
        else:
            rows[-1].append(token)
    if opened:
        first = opened[-1]
        message = f"this '{first.text}' is never closed; add '{CLOSERS[first.text]}'"
        raise source.error(message, first.at)
    return _tidied(source, rows[0], False)


def _last_blank(row: Sequence[Token]) -> int | None:
    r"""Where the \left. is that a \right| would close."""
    blanks = (n for n, x in enumerate(row) if x.text == BLANK and x.kind != "group")
    return max(blanks, default=None)


def walk(tokens: Sequence[Token]) -> Iterator[tuple[Token, Token | None]]:
    """Each token at any depth, with the next one in its bracket."""
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        yield token, following
        yield from walk(token.inside)


def _tidied(source: Source, row: list[Token], has_rows: bool) -> tuple[Token, ...]:
    """With accents on their letters, and without the breaks inside one long formula."""
    tidy: list[Token] = []
    gap: list[Token] = []
    row = _undecorated(row)
    for place, token in enumerate(row):
        if token.text == WIDE or (token.text == BREAK and not has_rows):
            gap.append(token)
            continue
        if token.text == "{" and len(token.inside) == 1 and _is_operand(token.inside[0]):
            token = token.inside[0]._replace(is_spaced=token.is_spaced)
        if gap and tidy and tidy[-1].text == token.text == "-":
            raise source.error("a sign on both sides of a break has two readings", token.at)
        if token.text == "-" and BREAK in [x.text for x in gap]:
            _require_one_equation(source, tidy, row[place:])
        if gap and tidy and tidy[-1].text not in _OPERATORS and token.text not in _OPERATORS:
            tidy.append(next((x for x in gap if x.text == BREAK), gap[0]))
        gap = []
        first, *rest = (token.text == "{" and token.inside) or [token]
        is_one = first.kind == "letter" and (not rest or (len(rest) == 2 and rest[0].text == "_"))
        if tidy and tidy[-1].text in _ACCENTS and is_one:
            name = f"{first.text}_{_ACCENTS[tidy[-1].text]}"
            tidy[-1:] = [tidy[-1]._replace(text=name, kind="name"), *rest]
        else:
            tidy.append(token)
    return tuple(tidy)


def _undecorated(row: Sequence[Token]) -> list[Token]:
    """Without colours, blank delimiters, and the labels of horizontal braces."""
    kept: list[Token] = []
    for before, token in reversed([*pairwise([Token("", 0), *row])]):
        if token.text in _LABELS and kept and kept[-1].text == "{":
            if [x.text for x in kept[-2:-1]] == [_LABELS[token.text]]:
                del kept[-3:-1]
        elif token.text == COLOUR:
            if kept and kept[-1].text == "{" and before.text not in ("^", "_"):
                kept += reversed(kept.pop().inside)
        elif token.text != BLANK or token.kind == "group":
            kept.append(token)
    return kept[::-1]


def _require_one_equation(source: Source, before: Sequence[Token], rest: Sequence[Token]) -> None:
    """Refuse a line such as -a = -b below a whole equation."""
    line = takewhile(lambda x: x.text != BREAK, rest)
    is_whole = any(x.text in RELATIONS for x in before) and before[-1].text not in _OPERATORS
    if is_whole and any(x.text in RELATIONS for x in line):
        message = "this line may continue the one above or be another equation"
        raise source.error(f"{message}; remove the break, or give one at a time", rest[0].at)


def _is_operand(token: Token) -> bool:
    """Whether braces around it alone change nothing."""
    return token.is_variable or token.text == r"\mathbb{E}"
