import csv
import io
import json
import shutil
import subprocess
from itertools import count, islice

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st
from sympy import Integer, Mul, Rational, Symbol, exp, expand, factorial, sqrt, symbols, sympify

from symnef import SymnefError
from symnef.render.cell_math import Digits, Math
from symnef.render.formats import FORMATS
from symnef.render.sheet import Column, Display, Sheet, Theorem, chunks, save
from tests.render.reading import compile_latex, in_an_article, needs_tex, on_a_line, read_latex

x, y = symbols("x y")
AWKWARD = [
    r"50% of $x_1 & y^2 # {a} ~ \textbf{b} \\ <c> |d| \"e\" [f] *g* `h` !` --i",
    "μ ≤ λ² · Σ − ε ϑ ς Α ο µ ℓ x₁ é ñ ß Ł “q” — ½ 中 😀 \x07 p̂_k ≠ 1",
    "[first] bracket",
    "two\n\nparagraphs\n",
    "x" * 300,
    "+".join(f"p({k},y)" for k in range(300)),
    "word " * 1500,
]


def texts(rows):
    return Sheet([Column("a"), Column("b")], rows, None)


def test_csv_keeps_text_as_text_and_numbers_as_numbers():
    cells = ["=1+1", "+x", "-x = y", "@a", " =1", -3, fmpq(-1, 2), Digits("-1.5e-7"), 1 - x, -x]
    fields = [b for _, b in csv.reader(io.StringIO(texts([[0, c] for c in cells]).render("csv")))]
    assert fields[1:9] == ["'=1+1", "'+x", "'-x = y", "'@a", "' =1", "-3", "-1/2", "-1.5e-7"]
    assert fields[10][0] != "-"
    assert sympify(fields[9:]) == [1 - x, -x]


@given(st.text("a \t\r\n,;\"'\\=μ😀"))
def test_any_text_survives_csv_and_json(text):
    rows = list(csv.reader(io.StringIO(texts([["a", f"a{text}"]]).render("csv"), newline="")))
    assert rows == [["a", "b"], ["a", f"a{text}"]]
    assert json.loads(Sheet.of_values([], {text: [text]}).render("json")) == {text: [text]}


def test_markdown_keeps_text_as_text():
    sheet = Sheet(
        [Column("a")], [["|x| *y* <b> $z$\nw"], [abs(x)]], None, "# one", ["1. two", "```\n^"]
    )
    assert sheet.render("markdown").splitlines() == [
        r"\# one",
        "",
        "| a |",
        "| :-- |",
        r"| \|x\| \*y\* \<b\> \$z\$<br>w |",
        r"| $\left\vert {x}\right\vert$ |",
        "",
        r"1\. two",
        "",
        "````",
        "```",
        "^",
        "````",
    ]


@pytest.mark.parametrize(
    "latex", [r"a\, b", r"\{0, 1\}", r"\hat{p}_k + \hat{p}_l", "a*b*c", "a <b", r"a \\ b", "[a](b)"]
)
def test_markdown_shields_what_github_would_read_as_markdown(latex):
    sheet = Sheet([Column("a")], [[Math("", latex)]], None)
    assert sheet.render("markdown").splitlines()[2] == f"| $`{latex}`$ |"
    assert sheet.for_notebook().splitlines()[2] == f"| ${latex}$ |"


def test_markdown_shields_a_formula_that_touches_a_word_and_joins_neighbours():
    cells = [(x, "th"), ("(", x, ") and ", y, "."), (x, Math("=", "="), y)]
    found = Sheet.of_values([(None, cell) for cell in cells], None).render("markdown")
    assert found.split("\n\n") == ["$`x`$th", "($`x`$) and $y$.", "$x = y$\n"]


def test_a_theorem_in_each_format():
    proof = [("Add", Display((x / 2, ",")), "twice."), "Done."]
    theorem = Theorem("Proof of it", ("For all ", x, "."), proof, name="halves")
    sheet = Sheet.of_values([(None, 1)], None, notes=[theorem])
    assert sheet.render() == "1\n\nProof of it\n  1. Add\n       x/2,\n     twice.\n  2. Done.\n"
    assert sheet.render("markdown").split("\n\n")[1:] == [
        "**Lemma** (halves). For all $x$.",
        r"*Proof.* 1\. Add",
        "```math\n\\frac{x}{2} \\text{,}\n```",
        "twice.",
        "2\\. Done.\n",
    ]
    assert r"$$\frac{x}{2} \text{,}$$" in sheet.for_notebook()
    assert "1.~Add%\n\\[\n\\frac{x}{2} ,\n\\]\n" in sheet.render("latex")


def test_a_value_is_a_display(cli):
    found = cli("eval", "5/4", "--format", "latex").stdout
    assert "\\[\n\\frac{5}{4}\n\\]" in found
    assert "\\begin{" not in found


def test_a_caption_with_mathematics_in_each_format():
    sheet, typed = Sheet([Column("a")], [], {}), r"5\% of~$\mu_1$ and \(x\,y\)"
    assert rf"\caption{{{typed}}}" in sheet.render("latex", caption_tex=typed)
    assert sheet.render("markdown", caption_tex=typed).startswith("5% of $\\mu_1$ and $`x\\,y`$\n")
    assert sheet.render(caption_tex=typed).startswith(typed)
    assert json.loads(sheet.render("json", caption_tex=typed)) == {"caption": typed}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["$x"], "a $ that is not closed"),
        (["${x$"], "that is not closed"),
        (["x}"], "a stray }"),
        (["x\\"], "a stray \\"),
        (["5% of"], r"write \%"),
        (["x", "--caption", "y"], "not both"),
        (["x", "--format", "csv"], "leave out --caption-tex"),
    ],
)
def test_a_caption_that_would_break_the_paper_is_refused(cli, options, message):
    result = cli("eval", "1", "--caption-tex", *options)
    assert result.exit_code == 2
    assert message in result.stderr


def test_text_wraps_words_in_their_column():
    sheet = Sheet([Column("a", wrap=8), Column("n", "right")], [["one two three", 10]], None)
    assert sheet.render() == "a         n\none two  10\nthree\n"


@pytest.mark.parametrize("format", FORMATS)
def test_rows_stream(format):
    sheet = Sheet([Column("k")], lambda: ([k] for k in count()), {"rows": count()})
    assert "700" in "".join(islice(chunks(sheet, format), 2000))


def test_a_failure_leaves_the_old_file(tmp_path):
    def rows():
        yield from ([k, k] for k in range(2000))
        raise SymnefError("late")

    (path := tmp_path / "t.csv").write_text("old")
    with pytest.raises(SymnefError, match="late"):
        save(texts(rows), path)
    assert [p.read_text() for p in tmp_path.iterdir()] == ["old"]


@needs_tex
def test_any_text_compiles_and_stays_on_the_page(tmp_path):
    odd = Symbol(r"a\b_%^2")
    rows = [[text, (text, odd**2 / Symbol("x_max"))] for text in AWKWARD]
    notes = [*AWKWARD, *(f"{text}\n  ^" for text in AWKWARD)]
    sheet = Sheet([Column(AWKWARD[2]), Column("μ")], rows, None, notes=notes)
    short = texts([["[x]", "*"], ["(y)", "é"]])
    fragments = [sheet.render("latex", caption=caption) for caption in AWKWARD[:2]]
    fragments += [short.render("latex", caption=c, label=f"t_{len(c)}") for c in AWKWARD[:4]]
    assert r"\textbf" not in "".join(fragments)
    document = in_an_article(*fragments, "\\listoftables See \\ref{t_15}.\n")
    assert "undefined references" in compile_latex(document, tmp_path)
    assert "undefined references" not in compile_latex(document, tmp_path)


@needs_tex
def test_long_values_break_across_lines_and_pages(tmp_path):
    long = expand((x + y / 3 + 1) ** 22)
    values = [
        factorial(3000) / Integer(7) ** 4000,
        long / (long + 1),
        sqrt(long) - exp(expand((x + 1) ** 30)),
        Digits("0." + "123456789" * 900),
    ]
    fragments = [Sheet.of_values([(None, value)], None).render("latex") for value in values]
    fragments.append(
        Sheet.of_values([("power", x**long), ("f", factorial(long))], None).render("latex")
    )
    compile_latex(in_an_article(*fragments), tmp_path)
    point = {"x": Rational(1, 3), "y": Rational(2, 7)}
    for value, fragment in zip(values[1:3], fragments[1:3], strict=True):
        display = fragment.partition(r"\centering")[2].partition(r"\par}")[0]
        assert read_latex(
            on_a_line(display, 19).replace(r"\par\noindent", ""), point
        ) == value.subs(point)


@needs_tex
def test_the_compiler_sees_an_overflow(tmp_path):
    with pytest.raises(AssertionError, match="Overfull"):
        compile_latex(in_an_article(texts([]).render("latex"), f"${'1' * 200}$\n"), tmp_path)


@needs_tex
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_a_line_that_breaks_between_factors_says_so(tmp_path):
    value = Mul(*(x + j for j in range(1, 41)))
    compile_latex(in_an_article(Sheet.of_values([(None, value)], None).render("latex")), tmp_path)
    text = subprocess.check_output(["pdftotext", "page.pdf", "-"], cwd=tmp_path, encoding="utf-8")
    *broken, _ = (line for line in text.splitlines() if "x" in line)
    assert broken
    assert all(line.replace(" ", "").endswith(")×") for line in broken)


def test_a_word_stands_apart_from_other_factors():
    value = Symbol("n") * Symbol("size")
    assert Sheet.of_values([(None, value)], None).for_notebook() == "$n\\, \\mathit{size}$\n"


@needs_tex
def test_a_table_without_a_caption_takes_no_number(tmp_path):
    sheet = texts([["x", "y"]])
    fragments = [sheet.render("latex", label=label) for label in ("one", None, "two")]
    compile_latex(in_an_article(*fragments), tmp_path)
    assert r"\newlabel{two}{{2}" in (tmp_path / "page.aux").read_text()
