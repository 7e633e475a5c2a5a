"""The symbols of a formula, each in one spelling, without what only changes its look."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from symnef.language.source import Source
from symnef.language.spelling import GREEK, spelled

WIDE, BREAK, DOTS = r"\quad", "\\\\", r"\dots"
GAPS = (",", ";", ".", WIDE, BREAK)
BLANK, COLOUR = r"\left.", r"\textcolor"


class Token(NamedTuple):
    """A symbol, or a bracket `text` with what is `inside` it and the bracket that `closes` it.

    A letter is Latin or Greek, a name is upright or has an accent, and a word is prose.
    """

    text: str
    at: int
    kind: Literal["symbol", "digit", "letter", "name", "word", "group"] = "symbol"
    is_spaced: bool = False
    inside: tuple[Token, ...] = ()
    closes: str = ""

    @property
    def is_variable(self) -> bool:
        return self.kind in ("letter", "name")


def _aliases(table: dict[str, str]) -> dict[str, str]:
    return {old: new for new, olds in table.items() for old in olds.split()}


_SAME = _aliases(
    {
        "<=": r"\le \leq \leqslant \leqq ≤ ⩽",
        ">=": r"\ge \geq \geqslant \geqq ≥ ⩾",
        "!=": r"\ne \neq \not= ≠",
        "<": r"\lt",
        ">": r"\gt",
        ":=": r"\coloneqq \triangleq",
        ":": r"\colon",
        "-": "− –",
        "*": r"\cdot \times · × ⋅",
        "/": r"\div",
        "[": r"\lbrack",
        "]": r"\rbrack",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "|": r"\vert",
        r"\|": r"\Vert \lVert \rVert",
        "'": "′ ’",
        r"\in": "∈",
        r"\infty": "∞",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        WIDE: r"\qquad \hfill &&",
        DOTS: r"\ldots \cdots \dotsc \dotsb \dotsm ... …",
    }
)
_LETTERS = {
    **{f"\\{name.replace('amda', 'ambda')}": name for name in GREEK.values()},
    **{f"\\var{name}": name for name in ("epsilon", "theta", "phi", "rho", "kappa")},
    r"\ell": "l",
}
_SPACES = {r"\,", r"\;", r"\:", r"\>", "~", r"\enspace", r"\thinspace"}
_UNSEEN = re.compile(
    r"\$|\\(?:[!*()\[\]]|(?:no)?limits|(?:display|text|script)style|math(?:op|open|close)|boxed"
    r"|no(?:number|tag)|qedhere|(?:no|allow|display)break)"
)
_DISPLAYS = "equation|displaymath|math|align|aligned|gather|gathered|multline|split|eqnarray|dmath"
_PROSE = "for|if|and|all|otherwise|odd|even|where|when"
_ARGUMENT = r"\{(?:[^{}]|\{[^{}]*\})*\}"
# What stands over a relation to give its reason: (a), (3), \eqref{x}, \text{Lemma 2}.
REASON = re.compile(r"\(.*\)|.*\\[a-zA-Z]*ref\b.*|\\text\w*\{(?!def|law|a\.s).{3,}\}|[?!]|\d+")
_PATTERN = re.compile(
    rf"""(?P<unseen>\s+|%.*|\\(?:label|tag\*?|[hv]?phantom|color(?:\[\w+\])?)\s*{_ARGUMENT}
        |\\l?eqno\s*(?:\([^()]*\)|{_ARGUMENT})
        |\\(?:begin|end)\s*\{{(?:{_DISPLAYS})\*?\}}|\\(?:right|[bB]igg?r?)\s*\.)
    |(?P<blank>\\(?:left|[bB]igg?l)\s*\.)
    |(?P<colour>\\(?:text|math)color(?:\[\w+\])?\s*{_ARGUMENT})
    |\\(?:stackrel|overset|underset)\s*(?P<reason>{_ARGUMENT})
        \s*\{{\s*(?P<sign>[=<>]|\\[lg]eq?(?:slant)?)\s*\}}
    |(?P<array>\\left\s*\\(?:\{{|lbrace)\s*\\begin\s*\{{array\}}\s*{_ARGUMENT}
        |\\end\s*\{{array\}}\s*\\right\s*\.)
    |(?P<harmonic>\\mathrm\s*\{{H\}}(?=_))
    |(?P<space>\\\s)
    |(?P<wide>\\hspace\*?\s*\{{[^{{}}]*\}})
    |(?P<newline>\\\\\*?(?:\[[-0-9. ]+[a-z]{{2}}\])?)
    |\\(?P<side>left|right|middle|[bB]igg?[lrm]?)(?![A-Za-z])\s*(?P<bar>\||\\vert(?![A-Za-z]))?
    |\\(?P<edge>begin|end)\s*\{{d?(?P<environment>[A-Za-z]+)\*?\}}
    |\\(?:text(?:rm|it|up|normal|sf)?|mbox)\s*(?P<text>{_ARGUMENT})
    |\\(?P<font>operatorname\*?|math(?:rm|it|sf|bbm?|ds|bf|cal))(?![A-Za-z])
        \s*(?P<styled>\{{[^{{}}]*\}}|[A-Za-z0-9])
    |\{{\s*\\(?:rm|it)\s+(?P<upright>[A-Za-z]+)\s*\}}
    |(?<![A-Za-z])(?P<word>{_PROSE})(?![A-Za-z])
    |\\genfrac\s*\{{?(?P<delimiter>[(\[]|\\\{{)\}}?\s*\{{?(?:[)\]]|\\\}})\}}?(?=\s*\{{0)
    |(?P<caret>\\mathbin\{{\\hat\{{\}}\}})
    |(?P<hermite>He(?=_))
    |\\not\s*=|\\[A-Za-z]+|\\.|[<>:]=|&&|\.\.\.|.""",
    re.VERBOSE,
)
_IN_TEXT = re.compile(r"\$(?P<math>[^$]*)\$|\\\((?P<inline>.*?)\\\)|[A-Za-z]+|\\[ ,;]|[^\s~]")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


def symbols(source: Source) -> Iterator[Token]:
    """Each symbol in turn. Brackets are not yet paired."""
    is_spaced = False
    for token in _between(source, 0, len(source.text)):
        if token.text not in _SPACES:
            yield token._replace(is_spaced=is_spaced)
        is_spaced = token.text in _SPACES


def _between(source: Source, start: int, end: int) -> Iterator[Token]:
    for found in _PATTERN.finditer(source.text, start, end):
        text, at = "".join(found[0].split()), found.start()
        if found["unseen"] or _UNSEEN.fullmatch(text):
            continue
        if found["side"]:
            side = found["side"]
            opens, closes = side == "left" or side[-1] == "l", side == "right" or side[-1] == "r"
            if found["bar"]:
                yield Token(r"\lvert" if opens else r"\rvert" if closes else "|", at)
        elif found["space"] or found["wide"] or found["newline"]:
            yield Token("~" if found["space"] else WIDE if found["wide"] else BREAK, at)
        elif found["blank"] or found["colour"]:
            yield Token(BLANK if found["blank"] else COLOUR, at)
        elif sign := found["sign"]:
            is_plain = REASON.fullmatch(found["reason"][1:-1].strip())
            yield Token(_SAME.get(sign, sign) if is_plain else r"\overset", at)
        elif found["array"]:
            yield Token(r"\end{cases}" if text.startswith(r"\end") else r"\begin{cases}", at)
        elif found["edge"]:
            yield Token(f"\\{found['edge']}{{{found['environment']}}}", at)
        elif found["text"]:
            yield from _prose(source, found.start("text") + 1, found.end("text") - 1)
        elif found["font"]:
            yield from _styled(source, found)
        elif name := found["upright"] or found["hermite"]:
            yield Token(name, at, "name")
        elif found["harmonic"]:
            yield Token("harmonic", at, "name")
        elif found["delimiter"]:
            yield Token(f"\\genfrac{found['delimiter']}", at)
        elif found["caret"]:
            yield Token("^", at)
        elif found["word"]:
            yield Token(text, at, "word")
        elif text in _LETTERS or (len(text) == 1 and text.isalpha() and text not in _SAME):
            yield Token(_LETTERS.get(text) or spelled(text), at, "letter")
        else:
            yield Token(_SAME.get(text, text), at, "digit" if text in "0123456789" else "symbol")


def _prose(source: Source, start: int, end: int) -> Iterator[Token]:
    """Words, and the formulas among them. A word without a space may be a name, as in p_in."""
    whole = source.text[start:end]
    if _NAME.fullmatch(whole) and not re.fullmatch(f"(?i){_PROSE}|else|real|integers?", whole):
        yield Token(whole, start, "name")
        return
    for found in _IN_TEXT.finditer(source.text, start, end):
        if found.lastgroup:
            yield from _between(source, *found.span(found.lastgroup))
        elif found[0][0] != "\\":
            is_word = found[0].isalpha()
            yield Token(found[0].lower(), found.start(), "word" if is_word else "symbol")


def _styled(source: Source, found: re.Match[str]) -> Iterator[Token]:
    font, at = found["font"], found.start()
    text = found["styled"].strip("{} ").replace(r"\_", "_")
    if font in ("mathbb", "mathbbm", "mathds") or (font == "mathbf" and text in ("E", "1")):
        yield Token(f"\\mathbb{{{text}}}", at)
    elif font in ("mathbf", "mathcal"):
        yield Token(f"\\{font}", at)
    elif text in ("d", "E") and font != "mathit":
        yield Token(r"\mathrm{d}" if text == "d" else r"\mathbb{E}", at)
    elif _NAME.fullmatch(text) and not re.fullmatch(_PROSE, text):
        yield Token(text, at, "name")
    else:
        yield from _prose(source, found.start("styled") + 1, found.end("styled") - 1)
