"""Between the lexer and the parser: which words are calls, and which bars open."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence

from lark import Token

from symnef.definitions.record import Definition
from symnef.language.foreign import advice
from symnef.language.source import Source
from symnef.language.spelling import NAME, is_letter, spelled
from symnef.language.vocabulary import Functions, built_in
from symnef.runtime.errors import TooLargeError

MAX_NESTING = 40

_KEYWORDS = {"for": "_FOR", "and": "_AND"}
_KINDS = {"integer", "integers", "real", "reals", "odd", "even"}
QUANTIFIERS = ("all", "any", "each", "every")
# Next to a number or a name, each of these would be one more factor.
_PROSE = (
    *QUANTIFIERS,
    *("if", "when", "where", "whenever", "with", "provided", "forall", "or", "not", "in", "is"),
    *("mod", "even", "odd", "real", "integer", "positive", "choose", "times", "cdot", "over"),
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_OPERAND_ENDS = {"NAME", "NUMBER", "CLOSE", "CLOSE_BAR", "BANGS"}
# Nobody brackets one name to multiply by it, so H_2(y) and z^2(x) are meant as calls.
_LONE_ARGUMENT = re.compile("OPEN WORD (CLOSE|_COMMA)")
# A comma in a bracket makes it a list of arguments, unless it is that of a decimal such as 0,5.
_ARGUMENTS = re.compile(r"\s*[(\[](?!0,[0-9])[^][(){}]*[,;]")
# Letters that are also well-known functions, with how to write the function.
_FAMOUS = {
    "gamma": "Euler's function is Gamma(...)",
    "zeta": "the zeta function is not in the language",
    "psi": "the family's psi is not known here",
}


def sort_tokens(
    source: Source, raw: Sequence[Token], functions: Functions, declared: Collection[str]
) -> Iterator[Token]:
    """The tokens that the grammar's rules use."""
    return _paired(source, _sorted_words(source, list(raw), functions, declared), functions)


def is_keyword(name: str) -> bool:
    """Whether it is a word of conditions, or one that is refused as prose."""
    return name.lower() in (*_KEYWORDS, *_KINDS, *_PROSE)


def in_force(raw: Sequence[Token], functions: Functions, declared: Collection[str]) -> Functions:
    """The functions whose names are reserved, or are called in this text."""
    called = set()
    for place, token in enumerate(raw):
        name, after = spelled(token), "".join(raw[place + 1 : place + 6])
        stem, is_open = name.rpartition("_")[0], after.startswith(tuple(_CLOSERS))
        if is_open and name in functions:
            called.add(name)
        elif is_open and stem in functions and name not in declared:
            called.update([stem] if functions[stem].subscript else ())
        elif name in functions and re.match(r"_(?!\{[0-9]+\}(?![(\[{]))", after):
            called.update([name] if functions[name].subscript else ())
    return {name: x for name, x in functions.items() if x.is_reserved or name in called}


def _sorted_words(
    source: Source, raw: list[Token], functions: Functions, declared: Collection[str]
) -> Iterator[Token]:
    place, in_conditions = 0, False
    while place < len(raw):
        token, following = raw[place], raw[place + 1 : place + 7]
        place += 1
        if token.type == "SUPERSCRIPT":
            yield token.update("RAISED", "{")
            yield from _script(token, unicodedata.normalize("NFKC", token))
            yield token.update("CLOSE", "}")
            continue
        if token.type != "WORD":
            yield token
            continue
        name, kinds = spelled(token), [after.type for after in following]
        if name not in functions and re.fullmatch(r"_\{[0-9]+\}", "".join(following[:4])):
            name, end = spelled(f"{name}_{following[2]}"), following[3].end_pos
            token = token.update(value=source.text[token.start_pos : end])
            token.end_pos, place = end, place + 4
            following = raw[place : place + 6]
            kinds = [after.type for after in following]
        stem, _, subscript = name.rpartition("_")
        if name.lower() in _KEYWORDS:
            yield token.update(_KEYWORDS[name.lower()])
            place += any(after in QUANTIFIERS for after in following[:1])
            in_conditions = True
        elif in_conditions and name.lower() in _KINDS and name not in declared:
            yield token.update("KIND", name.lower().removesuffix("s"))
        elif name in functions and kinds[:1] in (["OPEN"], ["_SUBSCRIPT"]):
            if name in ("sqrt", "log") and re.match(r"\[\w+\][({]", "".join(following)):
                raise source.error("write a root as x^(1/3), and a base as log(x, 2)", _at(token))
            yield token.update("FUNCTION", name)
        elif stem in functions and kinds[:1] == ["OPEN"]:
            if "_" in token and not (subscript.isdigit() or is_letter(subscript)):
                raise source.error(f"put the subscript in braces: _{{{subscript}}}", _at(token))
            yield token.update("FUNCTION", stem)
            yield token.update("_SUBSCRIPT", "_")
            yield token.update("OPEN", "{")
            if is_letter(subscript) and "_" in token:
                yield token.update("NAME", subscript)
            else:
                yield from _script(token, subscript)
            yield token.update("CLOSE", "}")
        else:
            if name not in declared:
                _require_variable(source, token, name, following, functions)
            yield token.update("NAME", name)


def _script(token: Token, text: str) -> Iterator[Token]:
    """The tokens of a superscript or a subscript, in which each letter is a name."""
    for piece in re.findall("[0-9]+|.", text):
        kind = "NUMBER" if piece.isdigit() else "NAME" if piece.isalpha() else "SIGN"
        yield token.update(kind, piece)


def _require_variable(
    source: Source, token: Token, name: str, following: list[Token], functions: Functions
) -> None:
    """Refuse a word that is not called, and that does not stand as a variable does."""
    after = " ".join(other.type for other in following)
    power = re.match(r"(?:SUPERSCRIPT|_POWER (?:WORD|NUMBER)) (OPEN.*)", after)
    if power and following[1] in functions and not is_letter(following[1]):
        power = None  # the bracket of p^min(k, l) is that of min
    is_function = name in functions and not is_letter(name)
    if not NAME.fullmatch(name):
        message = f"{token} is not a name; write one such as x, mu or x_1"
    elif name.lower() in _PROSE:
        message = f"'{token}' is not in the language; write 'left = right for k >= 1, x > 0'"
    elif is_function and after.startswith(("WORD", "NUMBER", "BAR")):
        message = f"put the argument in brackets: {token}(...)"
    elif (is_function and after.startswith(("SUPERSCRIPT", "_POWER"))) or (
        power
        and (name in functions or name.rpartition("_")[0] in functions)
        and (name in ("E", "V") or _LONE_ARGUMENT.match(power[1]))
    ):
        message = f"put a function's power last, as in {token}(...)^2; a product needs a * here"
    elif after.startswith("OPEN"):
        return _require_multiplier(source, token, name, after, functions)
    else:
        return None
    raise source.error(message, _at(token))


def _require_multiplier(
    source: Source, token: Token, name: str, after: str, functions: Functions
) -> None:
    if name in _FAMOUS:
        raise source.error(
            f"{token}(...) has two readings: write {token}*(...) for a product; {_FAMOUS[name]}",
            _at(token),
        )
    has_list = _ARGUMENTS.match(source.text, token.end_pos or 0)
    if has_list or not is_letter(name) or (name[-1].isdigit() and _LONE_ARGUMENT.match(after)):
        product = "" if has_list else f"; for a product, write {token}*(...)"
        others = {*functions, *built_in()} - {name}
        message = f"there is no function '{token}' here{product}.{advice(name, others)}"
        raise source.error(message, _at(token))


def _paired(source: Source, tokens: Iterator[Token], functions: Functions) -> Iterator[Token]:
    opened: list[Token] = []
    # For each depth at which a call is open, its function and the place of the argument.
    calls: dict[int, tuple[Definition, int]] = {}
    previous, may_close, has_bars = None, False, False
    for token in tokens:
        in_bars = bool(opened) and opened[-1].type == "OPEN_BAR"
        after_operand = previous is not None and previous.type in _OPERAND_ENDS
        # The third bar of |2|x| - 1| would open a pair, and leave |2| x |-1|.
        if (token.type == "BAR" and in_bars and not after_operand) or (
            token.type == "SIGN" and may_close
        ):
            raise source.error(
                "nested bars have two readings; write the outer pair as abs(...)", _at(token)
            )
        may_close = token.type == "BAR" and has_bars and after_operand and not in_bars
        if token.type == "BAR":
            has_bars = True
            token = token.update("CLOSE_BAR" if in_bars else "OPEN_BAR")
        elif token == "!=" and previous is not None and previous.end_pos == token.start_pos:
            raise source.error(
                "!= has two readings; write 'k! = 1' for a factorial, or 'k != 1' for not equal",
                _at(token),
            )
        if previous is not None and previous.type == "FUNCTION":
            calls[len(opened) + 1] = functions[previous], 0
        elif call := calls.get(len(opened)):
            starts = previous is not None and previous.type in ("OPEN", "_COMMA")
            if starts and call[0].takes_list(call[1]):
                if token.type != "OPEN":
                    raise source.error(f"expected a list here, as in {call[0].call}", _at(token))
                token = token.update("OPEN_LIST")
            calls[len(opened)] = call[0], call[1] + (token.type == "_COMMA")
        if token.type in ("OPEN", "OPEN_BAR", "OPEN_LIST", "RAISED"):
            opened.append(token)
            if len(opened) > MAX_NESTING:
                message = f"brackets are nested too deeply: the limit is {MAX_NESTING}"
                raise source.error(message, _at(token), TooLargeError)
        elif token.type in ("CLOSE", "CLOSE_BAR"):
            if not opened:
                raise source.error(f"this '{token}' closes nothing; remove it", _at(token))
            calls.pop(len(opened), None)
            if (closer := _CLOSERS.get(opened.pop(), "|")) != token and token.type == "CLOSE":
                raise source.error(f"expected '{closer}' here", _at(token))
        yield token
        previous = token
    if opened:
        closer = _CLOSERS.get(opened[-1], "|")
        raise source.error(f"this '{opened[-1]}' is never closed; add '{closer}'", _at(opened[-1]))


def _at(token: Token) -> int:
    return token.start_pos or 0
