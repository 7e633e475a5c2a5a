"""Any text as LaTeX that pdflatex sets with its default fonts, and how wide LaTeX comes out."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache

from sympy.printing.latex import greek_letters_set, tex_greek_dictionary

_ASCII = {
    **{c: "\\" + c for c in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "{''}",
    "`": "{`}",
    # Braces stop ligatures, and stop a command before these from taking them as its argument.
    "[": "{[}",
    "]": "{]}",
    "*": r"\ensuremath{\ast}",
}


def _pairs(table: str) -> dict[str, str]:
    """Each word of the table is a character, and then its LaTeX."""
    return {word[0]: word[1:] for word in table.split()}


_TEXT = _pairs(
    r"""–-- —--- ‘` ’' “`` ”'' …\dots ß\ss ø\o Ø\O ł\l Ł\L æ\ae Æ\AE œ\oe Œ\OE ı\i §\S"""
)
_MATH = _pairs(
    r"""−- ≤\le ≥\ge ⩽\le ⩾\ge ≠\ne ≈\approx ≡\equiv ∼\sim ±\pm ×\times ÷\div ·\cdot ⋅\cdot ∗\ast
    ∞\infty ∑\Sigma ∏\Pi ∫\smallint √\surd ∂\partial ∈\in ∉\notin ⊂\subset →\to ←\gets ↦\mapsto
    ⇒\Rightarrow ∀\forall ∃\exists ⟨\langle ⟩\rangle ‖\Vert ℓ\ell ′{}' °{}^\circ ⁄/ ∕/ ∣\vert"""
)
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_CLUSTER = re.compile(r"(?s).[\u0300-\u036f]*")
_LONG_WORD = 12


def _greek(name: str) -> str | None:
    """The command for a Greek letter's name, in sympy's spelling too."""
    return tex_greek_dictionary.get(name) or (f"\\{name}" if name in greek_letters_set else None)


@cache
def _character(cluster: str) -> str:
    """A character with its accents."""
    letter, *marks = unicodedata.normalize("NFD", cluster) if cluster not in _MATH else [cluster]
    if marks and all(mark in _ACCENTS for mark in marks):
        latex = _character(letter)
        for mark in marks:
            latex = rf"\{_ACCENTS[mark]}{{{latex}}}"
        return latex
    if len(cluster) > 1:
        return "".join(map(_character, cluster))
    if cluster.isspace():
        return " "
    if cluster.isascii() and cluster.isprintable():
        return _ASCII.get(cluster, cluster)
    if cluster in _TEXT:
        return f"{{{_TEXT[cluster]}}}"
    if cluster in _MATH:
        return rf"\ensuremath{{{_MATH[cluster]}}}"
    named = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(cluster, ""))
    if named and (greek := _greek(named[2].lower() if named[1] == "SMALL" else named[2].title())):
        return rf"\ensuremath{{{greek}}}"
    if (simpler := unicodedata.normalize("NFKC", cluster)) != cluster:
        kind = unicodedata.decomposition(cluster).partition(" ")[0]
        script = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}.get(kind, "")
        return f"{script}{{{''.join(map(_character, simpler))}}}"
    return f"{{[}}U+{ord(cluster):04X}{{]}}"


def characters(text: str) -> list[str]:
    """The LaTeX for each character of the text."""
    return [_character(cluster) for cluster in _CLUSTER.findall(text)]


def escaped(text: str) -> str:
    r"""The text for LaTeX's text mode. A character that the fonts lack shows its code point.

    >>> print(escaped("50% of μ_1"))
    50\% of \ensuremath{\mu}\_1
    """
    return (
        re.sub(r"-(?=-)", "-{}", "".join(characters(text)))
        if "--" in text
        else "".join(characters(text))
    )


def breakable(text: str) -> str:
    """The same, but long words can break too. A newline marks each place where it can be cut."""
    words = []
    for word in re.split(r"\s+", text):
        if len(word) <= _LONG_WORD:
            words.append(escaped(word))
        else:
            pieces = re.findall(r"(?:\w[\u0300-\u036f]*){1,10}\W?|\W", word)
            words.append("\\allowbreak\n".join(map(escaped, pieces)))
    return "\n".join(words)


@cache
def symbol_name(name: str) -> str:
    r"""A symbol's name for math mode.

    >>> print(*map(symbol_name, ["lamda", "v0", "sigma2", "size", "x_max"]))
    \lambda v_{0} \sigma^{2} \mathit{size} x_{\mathit{max}}
    """
    if name == "sigma2":
        return r"\sigma^{2}"
    if split := re.fullmatch(r"([A-Za-z]+)(?:_([A-Za-z]+)|_?([0-9]+))", name):
        return f"{symbol_name(split[1])}_{{{split[3] or symbol_name(split[2])}}}"
    if greek := _greek(name):
        return greek
    if name.isascii() and name.isalpha():
        return name if len(name) == 1 else rf"\mathit{{{name}}}"
    return rf"\text{{{escaped(name)}}}"


_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[0-9]+|\S")
_INVISIBLE = re.compile(
    r"\$|\\(allowbreak|displaystyle|ensuremath|left|right|Big[lr]|math\w+|text(su\w+)?|operatorname"
    r"|(wide)?hat)"
)
_EMS = {
    **dict.fromkeys("+-", 1.23),
    **dict.fromkeys("=<>", 1.34),
    **dict.fromkeys("()[],.;:|!'", 0.45),
    **dict.fromkeys("mwMW", 1.0),
    r"\cdot": 0.75,
    r"\frac": 0.25,
}


@lru_cache(4096)
def width(latex: str) -> float:
    r"""A generous estimate, in ems, of the width of a formula on one line.

    >>> width("1234"), width(r"\frac{1234}{5}")
    (2.0, 2.25)
    """
    if latex.isdigit():
        return _ems(latex)
    # For each open group: the width so far, the scale, and the numerator's width in a denominator.
    groups: list[list[float]] = [[0.0, 1.0, 0.0]]
    scale, numerator, last, fractions = 1.0, 0.0, "", []
    for token in _TOKEN.findall(latex):
        if token == "{":
            if last == r"\frac":
                fractions.append(len(groups))
            groups.append([0.0, scale, numerator])
            scale, numerator = 1.0, 0.0
        elif token == "}" and len(groups) > 1:
            inner, shrink, above = groups.pop()
            if fractions and fractions[-1] == len(groups):
                fractions.pop()
                numerator = inner
            else:
                groups[-1][0] += max(inner, above) * shrink
        elif token in "^_":
            scale = 0.85
        elif not _INVISIBLE.fullmatch(token):
            groups[-1][0] += _ems(token)
            scale = 1.0
        last = token
    return groups[0][0]


def _ems(token: str) -> float:
    if token.isdigit():
        return len(token) / 2
    if token in _EMS:
        return _EMS[token]
    if len(token) == 1:
        return 0.85 if token.isupper() else 0.58
    return 0.7 if _greek(token[1:]) else 1.6
