"""Between the lexer and the parser: which words are calls, and which bars open."""

import re
from collections.abc import Collection, Iterator, Sequence

from lark import Token

from symnef.language.source import Source
from symnef.language.spelling import is_letter, spelled
from symnef.runtime.errors import TooLargeError
from symnef.runtime.names import suggestion

MAX_NESTING = 40

_KEYWORDS = {"for": "_FOR", "and": "_AND"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPERAND_ENDS = {"NAME", "NUMBER", "CLOSE", "CLOSE_BAR", "BANGS", "SUPERSCRIPT"}
# Letters that are also well-known functions, with how to write the function.
_FAMOUS = {
    "gamma": "the gamma function at n + 1 is n!",
    "Gamma": "the gamma function at n + 1 is n!",
    "zeta": "the zeta function is not in the language",
    "psi": "the function psi is not in the language",
}


def sort_tokens(
    source: Source, raw: Sequence[Token], functions: Collection[str], declared: Collection[str]
) -> Iterator[Token]:
    """The tokens that the grammar's rules use."""
    return _paired(source, _sorted_words(source, list(raw), functions, declared))


def _sorted_words(
    source: Source, raw: list[Token], functions: Collection[str], declared: Collection[str]
) -> Iterator[Token]:
    place = 0
    while place < len(raw):
        token, following = raw[place], raw[place + 1 : place + 5]
        place += 1
        if token.type != "WORD":
            yield token
            continue
        name, kinds = spelled(token), [after.type for after in following]
        stem, _, subscript = name.rpartition("_")
        bracket = kinds[:1] == ["OPEN"]
        if name in _KEYWORDS:
            yield token.update(_KEYWORDS[name])
        elif (
            kinds[:1] == ["_SUBSCRIPT"]
            and re.fullmatch(r"_\{[0-9]+\}", "".join(following))
            and (name not in functions)
        ):
            whole = token.update("NAME", spelled(f"{name}_{following[2]}"))
            whole.end_pos = following[3].end_pos
            place += 4
            yield whole
        elif name in functions and (bracket or kinds[:1] == ["_SUBSCRIPT"]):
            yield token.update("FUNCTION", name)
        elif bracket and stem in functions:
            yield token.update("FUNCTION", stem)
            yield token.update("_SUBSCRIPT", "_")
            yield token.update("OPEN", "{")
            yield from _subscript(source, token, subscript)
            yield token.update("CLOSE", "}")
        else:
            if bracket and name not in declared:
                _require_multiplier(source, token, name, functions)
            if name in functions and not is_letter(name) and kinds[:1] in (["WORD"], ["NUMBER"]):
                raise source.error(f"put the argument in brackets: {token}(...)", _at(token))
            if stem in functions and subscript in ("k", "l"):
                raise source.error(
                    f"{token} may be a variable or a call; write {stem}({subscript}, ...) with "
                    "its arguments, or rename the variable",
                    _at(token),
                )
            yield token.update("NAME", name)


def _subscript(source: Source, token: Token, subscript: str) -> Iterator[Token]:
    if subscript.isdigit():
        yield token.update("NUMBER", subscript)
    elif is_letter(subscript):
        yield token.update("NAME", subscript)
    else:
        raise source.error(f"put the subscript in braces: _{{{subscript}}}", _at(token))


def _require_multiplier(
    source: Source, token: Token, name: str, functions: Collection[str]
) -> None:
    if name in _FAMOUS:
        raise source.error(
            f"{token}(...) has two readings: write {token}*(...) for a product; {_FAMOUS[name]}",
            _at(token),
        )
    if not is_letter(name):
        advice = suggestion(name, sorted(functions))
        advice = f" {advice}" if advice.startswith("Did") else ""
        raise source.error(
            f"there is no function '{token}' here; for a product, write {token}*(...).{advice}",
            _at(token),
        )


def _paired(source: Source, tokens: Iterator[Token]) -> Iterator[Token]:
    opened: list[Token] = []
    previous = None
    for token in tokens:
        in_bars = bool(opened) and opened[-1].type == "OPEN_BAR"
        if token.type == "BAR":
            if in_bars and (previous is None or previous.type not in _OPERAND_ENDS):
                raise source.error(
                    "nested bars have two readings; write the outer pair as abs(...)", _at(token)
                )
            token = token.update("CLOSE_BAR" if in_bars else "OPEN_BAR")
        elif token == "!=" and previous is not None and previous.end_pos == token.start_pos:
            raise source.error(
                "!= has two readings; write 'k! = 1' for a factorial, or 'k != 1' for not equal",
                _at(token),
            )
        if token.type in ("OPEN", "OPEN_BAR"):
            opened.append(token)
            if len(opened) > MAX_NESTING:
                message = f"brackets are nested too deeply: the limit is {MAX_NESTING}"
                raise source.error(message, _at(token), TooLargeError)
        elif token.type in ("CLOSE", "CLOSE_BAR"):
            if not opened:
                raise source.error(f"this '{token}' closes nothing; remove it", _at(token))
            if (closer := _CLOSERS.get(opened.pop(), "|")) != token and token.type == "CLOSE":
                raise source.error(f"expected '{closer}' here", _at(token))
        yield token
        previous = token
    if opened:
        closer = _CLOSERS.get(opened[-1], "|")
        raise source.error(f"this '{opened[-1]}' is never closed; add '{closer}'", _at(opened[-1]))


def _at(token: Token) -> int:
    return token.start_pos or 0
