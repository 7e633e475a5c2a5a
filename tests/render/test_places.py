"""One fragment in every class and place, under a real pdflatex."""

import re
import subprocess

import pytest
from click.testing import CliRunner
from sympy import Rational, Symbol, expand, factorial

from symnef import table
from symnef.cli.app import symnef
from symnef.render.cell_math import Math
from symnef.render.sheet import Column, Display, Sheet, Theorem
from tests.render.reading import compile_latex, needs_classes, paper

pytestmark = needs_classes

x = Symbol("x")
SUM = expand((x / 3 + 1) ** 12)
SHORT = [
    "table p --family negative-binomial --order 4",
    "table tau-hat --family morris --order 3 --centered",
    "table moments --family gamma --order 3 --set alpha=1/7 --set mu=1 --digits 60",
    "table c --order 5",
    "table c --order 2 --bounds",
    "table families --family gaussian --family sech",
    "table expansion p(2,y)*p(2,y) --family binomial",
    "table norm sbm --order 3",
    "norm wigner --degree 3",
    "norm wigner --degree 4 --limit",
    "threshold sbm",
    "eval 100!/3^90",
    "eval 5/4",
    "mmse --series 4",
    "verify addition --family poisson --order 3",
    "check p(k+2,y)=tau(k+2,y) --family gamma --order 2",
]
LONG = [
    "table p --family sech --order 8",
    "table tau --family sech --order 34 --set r=1 --set mu=0",
    "table c --order 8",
    "table c --order 12 --bounds",
    "table families",
    "eval 1500!",
    "recurrence sum(binomial(n,k)^2,k,0,n) --in n --explain",
    "check factorial(k+1)=(k+1)*k! --explain",
    "claims",
    "models",
]
LEMMA = Theorem(
    "Proof",
    ("For every real ", x, ",", Display((Math("s", "s(x) ="), SUM, "."))),
    [
        ("Multiply by", Display((x / 3, ",")), "and expand ", SUM, "."),
        Display(factorial(70) / (SUM + 1)),
    ],
    name="binomial",
)
CLASSES = {
    "article": r"\documentclass{article}",
    "two-columns": r"\documentclass[twocolumn,12pt]{article}",
    "IEEEtran": r"\documentclass{IEEEtran}",
    "revtex": r"\documentclass[reprint]{revtex4-2}",
    "revtex-preprint": r"\documentclass[preprint]{revtex4-2}",
    "amsart": r"\documentclass{amsart}",
    "packages": r"\documentclass{article}\usepackage{amssymb,amsthm,array,caption,hyperref}",
    "beamer": r"\documentclass{beamer}",
}


def output(command, *options):
    result = CliRunner().invoke(symnef, [*command.split(), "--format", "latex", *options])
    assert result.exit_code in (0, 1) and result.stdout.startswith("% Needs"), result.output
    return result.stdout


@pytest.fixture(scope="module")
def short():
    """Fragments that fit a float or a slide. KEY stands for the label."""
    lemma = Sheet.of_values([("snr", Rational(1, 2))], {}, notes=[LEMMA])
    wide = Sheet([Column("claim"), Column("verdict")], [[SUM / (x + 1) ** 2, "proved"]], {})
    whole = Math("", r"\mathbb{E} f^{\le D}(r; \max(v_2, 0)) g(r)")
    spelt = Sheet([Column(c) for c in "abc"], [[whole, "word " * 9, "word " * 30]], {})
    made = [sheet.render("latex", label="KEY") for sheet in (wide, spelt, lemma)]
    return [*(output(command, "--label", "KEY") for command in SHORT), *made]


@pytest.fixture(scope="module")
def long():
    return [output(command, "--label", "KEY") for command in LONG]


def placed(name, short, long):
    if name == "beamer":
        frame = "\\begin{frame}[allowframebreaks]\n%s\\end{frame}\n"
        yield from (frame % fragment for fragment in [*short, *long])
        yield f"\\begin{{frame}}\\begin{{table}}\n{short[2]}\\end{{table}}\\end{{frame}}\n"
        return
    yield from (f"Some words.\n{fragment}\n" for fragment in [*short, *long])
    yield f"\\begin{{itemize}}\\item In a list.\n{short[0]}\\end{{itemize}}\n"
    for kind in ("table", "table*"):
        for n, fragment in enumerate(short):
            flush = "\\clearpage\n" if n % 6 == 5 else ""
            yield f"\\begin{{{kind}}}\\centering\n{fragment}\\end{{{kind}}}\n{flush}"


@pytest.mark.parametrize("name", CLASSES)
def test_every_output_fits_every_place(name, short, long, tmp_path):
    body = [text.replace("KEY", f"key{n}") for n, text in enumerate(placed(name, short, long))]
    log = compile_latex(paper(CLASSES[name], *body), tmp_path)
    assert "Float too large" not in log
    # Tables and displays each count up from 1, with no gap.
    numbers = dict(
        re.findall(r"newlabel\{key(\d+)\}\{\{+(\w+)", (tmp_path / "page.aux").read_text())
    )
    for is_table in (True, False):
        found = [numbers[str(n)] for n, x in enumerate(body) if (r"\caption" in x) == is_table]
        assert list(map(counted, found)) == list(range(1, len(found) + 1))


def counted(number):
    if number.isdigit():
        return int(number)
    values = [{"I": 1, "V": 5, "X": 10, "L": 50}[letter] for letter in number]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))


def pages(folder):
    command = ["pdftotext", "-layout", "page.pdf", "-"]
    return subprocess.check_output(command, cwd=folder, encoding="utf-8").split("\f")[:-1]


@pytest.mark.parametrize("name", ["article", "two-columns"])
def test_a_long_table_breaks_and_loses_no_row(name, tmp_path):
    sheet = Sheet([Column("head"), Column("word")], [[k, f"row{k}."] for k in range(150)], {})
    compile_latex(paper(CLASSES[name], sheet.render("latex")), tmp_path)
    found = pages(tmp_path)
    assert len(found) > 1
    assert sorted(map(int, re.findall(r"row(\d+)\.", "".join(found)))) == list(range(150))
    assert sum("head" in page for page in found) == (len(found) if name == "article" else 1)


def test_a_float_may_bring_its_own_caption_or_label(tmp_path):
    made = table("c", order=3)
    body = [
        "\\section{One}\\section{Two}\\section{Three}\n",
        "\\begin{table}\\caption{Mine}\\label{own}\n",
        made.render("latex", caption=""),
        "\\end{table}\\begin{table}\n",
        made.render("latex", caption_tex=r"Theirs, $\alpha^2$ and \mine"),
        "\\label{after}\\end{table}\n",
    ]
    compile_latex(paper(CLASSES["article"] + r"\newcommand\mine{a macro}", *body), tmp_path)
    labels = re.findall(r"newlabel\{(\w+)\}\{\{(\d)", (tmp_path / "page.aux").read_text())
    assert labels == [("own", "1"), ("after", "2")]
    assert re.findall("Table .*", "".join(pages(tmp_path))) == [
        "Table 1: Mine",
        "Table 2: Theirs, α2 and a macro",
    ]


def test_a_fragment_leaves_nothing_behind(short, tmp_path):
    names = {*re.findall(r"\\(?:e?def|let|providecommand\{)(\\[A-Za-z]+)", "".join(short))}
    state = "".join(rf"\meaning{name}" for name in sorted(names - {r"\csname"}))
    state += r"\the\tabcolsep\the\emergencystretch\the\parindent\the\leftskip\the\baselineskip"
    body = [rf"\edef\before{{{state}}}", *short, rf"\edef\after{{{state}}}"]
    check = r"\ifx\before\after\typeout{All is as it was}\fi"
    assert "All is as it was" in compile_latex(paper(CLASSES["article"], *body, check), tmp_path)
