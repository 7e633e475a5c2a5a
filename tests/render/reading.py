"""Reads LaTeX formulas and tables as a person would, with none of the code that wrote them."""

import re
import shutil
import subprocess

import pytest
from sympy import Integer, Rational, exp, log, pi, sqrt

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


def _has(*files):
    command = ["kpsewhich", *files]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


needs_classes = pytest.mark.skipif(
    not (
        shutil.which("pdftotext")
        and shutil.which("kpsewhich")
        and _has("beamer.cls", "pgf.sty", "IEEEtran.cls", "revtex4-2.cls", "ptmr7t.tfm")
    ),
    reason="the TeX packages that .ci/run names are not installed",
)

LAYOUT = r"\\(allowbreak|nobreak|displaystyle|Big[lr]|left|right|[ ,*])|\{\}|\$"
TOKEN = r"\\frac|\\sqrt|\\cdot|\\times|\\exp|\\log|\\?[A-Za-z]+(?:_\{\d\})?|[0-9.]+|\S"


def read_latex(source, point):
    """The value of a formula where `point` gives each symbol, by name, a value."""
    source = re.sub(r"(?<=[0-9.])\\allowbreak\s*(?:\$\s*\$)?(?=[0-9.])", "", source)
    source = re.sub(r"\\operatorname\{(\w+)\}", r"\\\1", source).replace(r"\mathbin{\hat{}}", "^")
    tokens = re.findall(TOKEN, re.sub(LAYOUT, " ", source))[::-1]
    names = {"pi": pi, **point}
    if "sigma2" in point:
        names["sigma"] = sqrt(point["sigma2"])

    def peek():
        return tokens[-1] if tokens else None

    def total():
        value = Integer(0)
        while peek() not in (None, ")", "}"):
            sign = -1 if peek() in "+-" and tokens.pop() == "-" else 1
            value += sign * term()
        return value

    def term():
        value = power()
        while peek() not in (None, ")", "}", "+", "-"):
            if peek() == "/":
                tokens.pop()
                value /= power()
                assert peek() in (None, ")", "}", "+", "-"), "a/b c has two readings"
            elif peek() in (r"\cdot", r"\times"):
                tokens.pop()
                value *= power()
            else:
                assert not peek()[0].isdigit(), "a number needs a dot before it"
                value *= power()
        return value

    def power():
        value = atom()
        if peek() == "^":
            tokens.pop()
            value **= atom()
        return value

    def atom():
        token = tokens.pop()
        if token in "({":
            value = total()
            assert token + tokens.pop() in ("()", "{}")
            return value
        if token == r"\frac":
            return atom() / atom()
        if token == r"\sqrt" and peek() == "[":
            _, order, _ = tokens.pop(), atom(), tokens.pop()
            return atom() ** (1 / order)
        if function := {r"\sqrt": sqrt, r"\exp": exp, r"\log": log}.get(token):
            return function(atom())
        if token == "e":
            return exp(1)
        if token[0].isdigit():
            return Rational(token)
        return names[re.sub(r"[\\_{}]", "", token).replace("lambda", "lamda")]

    value = total()
    assert not tokens
    return value


def on_a_line(source, ems):
    """The source with the forms that TeX chooses for a line of this width."""
    choice = r"\\ifdim\\linewidth<(\d+)em\{\}(\$[^$]*\$)\\else\s(\$[^$]*\$)\\fi\{\}"
    while re.search(choice, source):
        source = re.sub(choice, lambda found: found[2 if ems < int(found[1]) else 3], source)
    return source


def latex_rows(document, ems=19):
    """The cells of each row of a table, with continuation rows joined."""
    body = document.partition("\\nefbegin\n")[2].partition("\\nefend\n")[0]
    rows = []
    for row in on_a_line(body, ems).split("\\nefrow\n"):
        row = re.sub(r"\\nefmore( & | \\nefnext | )+\\nefragged", "", row)
        cells = re.split(r" & | \\nefnext ", row)
        rows.append([re.sub(r"\\nef[A-Z]+|\\displaystyle", "", cell).strip() for cell in cells])
    return rows


def compile_latex(document, folder):
    """pdflatex's log, after a run that must have no error, no lost character and no overflow."""
    (folder / "page.tex").write_text(document, encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "page.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=120, check=False)
    log = (folder / "page.log").read_text(errors="replace")
    faults = re.findall(r"(?m)^(?:!|Overfull|Missing character).*\n.*", log)
    assert not faults, faults[:5]
    assert done.returncode == 0
    return log


def paper(start, *body):
    """A document that loads no more than a fragment may ask for."""
    packages = r"\usepackage{amsmath,booktabs,longtable}"
    return f"{start}\n{packages}\n\\begin{{document}}\n{''.join(body)}\\end{{document}}\n"


def in_an_article(*fragments, options=""):
    """A paper with LaTeX's narrow default text."""
    return paper(f"\\documentclass[{options}]{{article}}", *fragments)
