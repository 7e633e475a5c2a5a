"""Statements that parse, but that would not mean what their author did."""

import re
from collections.abc import Collection

from symnef.families.family import MEAN, Family
from symnef.language.settings import names_in
from symnef.language.source import Source
from symnef.language.spelling import looks_whole, spelled
from symnef.language.syntax import Node
from symnef.language.vocabulary import CONSTANTS, PARAMETERS
from symnef.terms.tree import is_observation

EXPECTATIONS = ("E", "Var")

# What follows g in g(x + y), and in g^2(x).
_CALL = re.compile(r"\s*(?=[(\[{])|(?:(?:\^|\*\*)\w+|[⁰¹²³⁴-⁹]+)\s*(?=[(\[]\s*\w+\s*[)\]])")
_NUMBER = r"(?:[0-9]+(?:\.[0-9]+)*[a-d]?|[A-Z][0-9]+|[iv]{2,4})"
_LEADING = re.compile(
    rf"\s*(?:[0-9]+\.(?![0-9eE])|[(\[](?:{_NUMBER}|[a-i])[)\]](?=\s)|[0-9.]+(?=\t|\s\s))\s*"
)
_TRAILING = re.compile(
    rf"(?:\s+[(\[]\s*{_NUMBER}|(?:\t|\s\s)\s*[(\[][\w.-]+|[(\[][0-9.]+)\s*[)\]]\s*$"
)
_BRACKETED_NUMBER = re.compile(r"(?<![\w)\]])\(-?[0-9./]+\)$")


def require_no_equation_number(source: Source, root: Node) -> None:
    """Refuse `2. E[y] = mu` and `E[y] = mu  (2)`, in which the number would be a factor."""
    text, products = source.text, [node for node in root.walk() if node.kind == "product"]
    starts = {part.start for product in products for part in product.parts[1:]}
    for end in (root.parts[0].end, len(text)):
        found = _TRAILING.search(text, max(end - 100, 0), end)
        if not found or not (before := text[: found.start()].rstrip()) or before[-1] in "*/×·⋅∗÷∕":
            continue
        at = found.end() - len(found[0].lstrip())
        if at in starts and not (at == len(before) and _BRACKETED_NUMBER.search(before)):
            _refuse_number(source, len(before), at, (found.start(), found.end()))
    if (found := _LEADING.match(text)) and found.end() in starts:
        _refuse_number(source, len(found[0].rstrip()), found.end(), found.span())


def _refuse_number(source: Source, left: int, right: int, number: tuple[int, int]) -> None:
    raise source.error(
        f"{source.piece(*number)} may be an equation's number or a factor; write "
        f"'{source.edited((*number, ' '))}', or '{source.edited((left, right, '*'))}'",
        number[1] - len(source.text[slice(*number)].lstrip()),
    )


def require_own_names(
    source: Source, root: Node, declared: Collection[str], family: Family | None
) -> None:
    """Refuse what looks like a function or a parameter, but would be a free variable."""
    own = set() if family is None else {*names_in(family), MEAN.name}
    _require_no_undefined_call(source, root, {*own, *declared, *PARAMETERS})
    calls_variance = any(n.kind == "call" and n.text == "V" for n in root.walk())
    for node in root.walk() if family else ():
        if node.kind == "power" and node.parts[0].text == "sigma":
            if "sigma2" in own - root.texts("name") - {*declared}:
                message = "the Gaussian's variance is sigma2; write that, or set sigma2=sigma^2"
                raise source.error(message, node.start)
        elif node.text in {"v0", "v1"} - own - {*declared} and calls_variance:
            message = f"{node.text} is a parameter of morris only; give --family morris"
            raise source.error(message, node.start)


def _require_no_undefined_call(source: Source, root: Node, multipliers: Collection[str]) -> None:
    """Refuse a name that stands only before brackets, as g does in g(x + y) = g(x) + g(y)."""
    nodes = list(root.walk())
    exponents = {x for node in nodes if node.kind == "power" for x in node.parts[1].walk()}
    has_expectation = any(node.kind == "call" and node.text in EXPECTATIONS for node in nodes)
    calls: dict[str, list[re.Match[str] | None]] = {}
    for node in (node for node in nodes if node.kind == "name"):
        is_whole_word = spelled(re.sub("[{}]", "", source.text[node.start : node.end])) == node.text
        is_factor = (
            not is_whole_word  # the k of p_k(y)
            or node.text in (*multipliers, *CONSTANTS, "k", "l")
            or (has_expectation and is_observation(node.text))
            or (node in exponents and looks_whole(node.text))
        )
        calls.setdefault(node.text, []).append(
            None if is_factor else _CALL.match(source.text, node.end)
        )
    undefined = {name: [x for x in found if x] for name, found in calls.items() if all(found)}
    for name, (first, *_) in undefined.items():
        stars = [
            (x.start() + len(x[0].rstrip()), x.end(), "*") for xs in undefined.values() for x in xs
        ]
        at = next(node.start for node in nodes if node.kind == "name" and node.text == name)
        raise source.error(
            f"there is no function '{source.piece(at, first.start())}' here; write out its "
            f"formula or, for a product, write '{source.edited(*stars)}'",
            at,
        )


def require_observation(
    source: Source, root: Node, variables: Collection[str], observed: Collection[str] = ()
) -> None:
    """Refuse E[(x - mu)^2], which has one of the real `variables` but no y.

    `observed` are the user's functions that have a y of their own.
    """
    for node in root.walk():
        if node.kind == "call" and node.text in EXPECTATIONS:
            inside = [leaf for leaf in node.parts[0].walk() if leaf.kind == "name"]
            if any(is_observation(leaf.text) for leaf in inside) or node.parts[0].texts(
                "call"
            ).intersection(observed):
                continue
            if found := [leaf for leaf in inside if leaf.text in variables]:
                meant = next((x.text for x in found if x.text in ("x", "X", "Y")), found[0].text)
                line = source.edited(*((x.start, x.end, "y") for x in found if x.text == meant))
                raise source.error(
                    f"{node.text}[...] is over y, and here has none; write the observation as y, "
                    f"as in '{line}', or take what is constant out of {node.text}",
                    node.start,
                )
