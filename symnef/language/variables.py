"""Names that would be read as new variables, although something else is probably meant.

A statement about an unintended variable gets a verdict like any other, so these are refused.
"""

import re
from collections.abc import Collection

from symnef.language.source import Source
from symnef.language.spelling import is_letter, spelled
from symnef.language.syntax import Node

INFINITE = ("oo", "inf", "infty", "infinity")
_UNBOUNDED = ("sum", "integrate")
_UNBRACKETED = re.compile(r"(sqrt|exp|log|ln|sinh?|cosh?|tanh?)([0-9]*)(.*)")
_INDEX = re.compile("i|[ij-n]?[j-m]|n")
_OF_DEGREE = ("p", "tau", "a", "p_hat", "tau_hat", "a_hat")
_NUMBERED = re.compile("[A-Za-z]_[0-9]+")
_MOST_FACTORS = 6


def infinite_bounds(call: Node) -> dict[Node, int]:
    """The bounds of a sum or an integral that are oo or -oo, each with its sign."""
    found = {}
    for bound in call.parts[2:] if call.kind == "call" and call.text in _UNBOUNDED else ():
        node, side = bound, 1
        while node.kind in ("group", "negative"):
            node, side = node.parts[0], -side if node.kind == "negative" else side
        if node.kind == "name" and node.text.lower() in INFINITE:
            found[bound] = side
    return found


def require_variables(
    source: Source,
    root: Node,
    functions: Collection[str],
    declared: Collection[str],
    usual: Collection[str],
) -> None:
    """Refuse a bare name that has a second reading.

    A name in `declared` is known to be a variable. `usual` names are at hand in every text.
    """
    calls = [node for node in root.walk() if node.kind == "call"]
    ends = {node for call in calls for end in infinite_bounds(call) for node in end.walk()}
    bare = {x.text: x for x in reversed([*root.walk()]) if x.kind == "name" and x not in ends}
    called = {node.text for node in calls} & set(functions)
    heads = ((x.text, spelled(re.sub("[{}]", "", _head(source, x)))) for x in calls)
    with_subscript = {head for function, head in heads if head.startswith(f"{function}_")}
    bound = {c.parts[1].text for c in calls if c.text in ("sum", "prod") and len(c.parts) > 1}
    known = {*bare, *declared, *usual}
    letters = {name.replace("lamda", "lambda") for name in known if is_letter(name)}
    for name, node in sorted(bare.items(), key=lambda item: item[1].start):
        if name in called or name in with_subscript:
            doubt = f"is both a variable and a function here; write {name}*(...) for a product"
        elif name in declared:
            continue
        elif name.lower() in (*INFINITE, "nan"):
            message = "every value is finite; only a bound of a sum or an integral may be oo"
            raise source.error(message, node.start)
        elif "_" in name:
            doubt = _subscripted(name, known, bound, functions, called)
            doubt = doubt or _run_together(name, letters | {*_NUMBERED.findall(name)})
        else:
            doubt = _unbracketed(name) or _lost_power(name, bare)
            doubt = doubt or _run_together(name, letters | _of_pair(name, bare, called))
        if doubt:
            raise source.error(f"{name} {doubt}, or rename the variable", node.start)


def _head(source: Source, call: Node) -> str:
    """What stands before the bracket of a call."""
    return re.split(r"[\s(\[]", source.text[call.start : call.end], maxsplit=1)[0]


def _subscripted(
    name: str,
    known: Collection[str],
    bound: Collection[str],
    functions: Collection[str],
    called: Collection[str],
) -> str | None:
    stem, _, subscript = name.rpartition("_")
    if stem in functions and (
        _INDEX.fullmatch(subscript)
        # p_1 + p_2 is algebra, but E[p_2] is not.
        or (
            subscript.isdigit()
            and stem in _OF_DEGREE
            and {"E", "Var", "V", *_OF_DEGREE} & {*called}
        )
        or stem.endswith("_hat")
    ):
        return f"may be a variable or a call; write {stem}(...) with its arguments"
    if subscript in ("k", "l") or subscript in bound:
        return f"is one name, which does not vary with {subscript}; write a formula in {subscript}"
    if subscript.isdigit() and stem + subscript in known:
        return f"and {stem}{subscript} are different names; spell them alike"
    return None


def _unbracketed(name: str) -> str | None:
    found = _UNBRACKETED.fullmatch(name)
    if found and (is_letter(spelled(found[3])) if found[3] else found[2]):
        return f"is one name; write {found[1]}({found[2]}{found[3]})"
    return None


def _lost_power(name: str, bare: Collection[str]) -> str | None:
    """A PDF gives mu2 for mu^2. Beside mu1, it is a name."""
    stem, last = name[:-1], name[-1]
    if last in "23456789" and stem in (*bare, "mu", "y", "e") and f"{stem}1" not in bare:
        return f"is one name; write {stem}^{last} for a power, {stem}_{last} for a subscript"
    return None


def _of_pair(name: str, bare: Collection[str], called: Collection[str]) -> set[str]:
    """The letters of ab that are at hand: both beside ba, and a beside a(b + c)."""
    is_reversed = name[::-1] in bare
    return {x for x in name if len(name) == 2 and x.isalpha() and (is_reversed or x in called)}


def _run_together(name: str, letters: set[str]) -> str | None:
    if not is_letter(name) and (factors := _split(name, letters, _MOST_FACTORS)):
        return f"is one name; write {'*'.join(factors)} for a product (LaTeX goes between $ signs)"
    return None


def _split(word: str, letters: set[str], most: int) -> list[str] | None:
    """Some of the letters, each at most once, that spell the word."""
    if not word:
        return []
    for letter in sorted(filter(word.startswith, letters), reverse=True) if most else ():
        if (rest := _split(word.removeprefix(letter), letters - {letter}, most - 1)) is not None:
            return [letter, *rest]
    return None
