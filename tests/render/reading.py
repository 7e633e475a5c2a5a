"""Reads LaTeX formulas and tables as a person would, with none of the code that wrote them."""

import re
import shutil
import subprocess

import pytest
from sympy import Integer, Rational, exp, log, pi, sqrt

needs_tex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")

LAYOUT = r"\\(allowbreak|nobreak|displaystyle|wrapped|raggedleft|Big[lr]|left|right|[ ,*])|\{\}|\$"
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


def latex_rows(document):
    """The cells of each row of a longtable, with continuation rows joined."""
    start = r"\endfoot" if r"\endfoot" in document else "@{}}"
    body = document.partition(start)[2].partition(r"\end{longtable}")[0]
    rows = []
    for row in body.split("\\addlinespace\n"):
        lines = re.split(r"(?:\\tabularnewline|\\\\)\s*(?:\\addlinespace\[2pt\])?", row)[:-1]
        columns = zip(*(line.split(" & ") for line in lines), strict=True)
        bare = [[re.sub(r"\\wrapped|\\displaystyle", "", c).strip() for c in cs] for cs in columns]
        rows.append(["".join(cells) for cells in bare])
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


def in_an_article(*fragments, options=""):
    """A paper with LaTeX's narrow default text, which loads what the fragments ask for."""
    packages = re.match(r"% Needs (.*)", fragments[0])[1]
    body = "".join(fragments)
    return (
        f"\\documentclass[{options}]{{article}}\n{packages}\n"
        f"\\begin{{document}}\n{body}\\end{{document}}\n"
    )
