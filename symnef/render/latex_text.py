"""Any text as LaTeX that pdflatex sets with its default fonts."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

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
_LONG_WORD, _LONG_LINE = 12, 24


def greek(name: str) -> str | None:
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
    if named and (command := greek(named[2].lower() if named[1] == "SMALL" else named[2].title())):
        return rf"\ensuremath{{{command}}}"
    if (simpler := unicodedata.normalize("NFKC", cluster)) != cluster:
        kind = unicodedata.decomposition(cluster).partition(" ")[0]
        script = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}.get(kind, "")
        return f"{script}{{{''.join(map(_character, simpler))}}}"
    return f"{{[}}U+{ord(cluster):04X}{{]}}"


def escaped(text: str) -> str:
    r"""The text for LaTeX's text mode. A character that the fonts lack shows its code point.

    >>> print(escaped("50% of μ_1"))
    50\% of \ensuremath{\mu}\_1
    """
    return "".join(map(_character, _CLUSTER.findall(text))).replace("--", "-{}-")


def typewritten(line: str) -> str:
    """One line for a fixed-width font. Every space counts, so that a caret stays in its place."""
    cells = []
    for n, cluster in enumerate(_CLUSTER.findall(line), 1):
        if cluster in _ASCII:  # unlike the text fonts, the typewriter font has all of ASCII
            cells.append(rf"{{\char{ord(cluster)}}}")
        else:
            cells.append("\\ " if cluster.isspace() else _character(cluster))
        if n % _LONG_LINE == 0:
            cells.append("\\penalty500\n")
    return "".join(cells)


def breakable(text: str) -> str:
    """As `escaped`, but long words can break. A newline marks each place where it can be cut."""
    if text == " = ":  # between a name and its value
        return "~=\n"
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
    if (stem := name.rstrip("'")) not in ("", name):
        return symbol_name(stem) + name[len(stem) :]
    if name == "sigma2":
        return r"\sigma^{2}"
    if split := re.fullmatch(r"([A-Za-z]+)(?:_([A-Za-z]+)|_?([0-9]+))", name):
        return f"{symbol_name(split[1])}_{{{split[3] or symbol_name(split[2])}}}"
    if command := greek(name):
        return command
    if name.isascii() and name.isalpha():
        return name if len(name) == 1 else rf"\mathit{{{name}}}"
    return rf"\text{{{escaped(name)}}}"
