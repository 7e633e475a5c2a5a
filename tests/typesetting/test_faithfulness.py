"""What is typeset says what was found, and reads back as that."""

import json
import re

import pytest
import sympy

from symnef import check, exact_value, recurrence
from symnef.definitions.registry import DEFINITIONS
from symnef.render.latex_math import UNBROKEN, Latex, without_breaks

CHAIN = r"""\documentclass{article}
\input{glyphtounicode}
\begin{document}
% symnef
\begin{align}
\sum_{j=0}^n j &= \frac{n(n+1)}{2} \\ &= \frac{n^2+n}{3} \quad \text{for } n \ge 1
\end{align}
\end{document}
"""
n, a, x = sympy.symbols("n a x")


def test_a_step_of_a_draft_is_set_alone_and_so_is_its_correction(tmp_path):
    (file := tmp_path / "paper.tex").write_text(CHAIN)
    report = check(file, order=3)
    table, rest = report.sheet(explain=True).render("markdown").split("**Lemma**")
    proved, refuted = table.splitlines()[2:4]
    assert "{3}" not in proved + rest and r"\sum" not in refuted
    assert r"\frac{n (n + 1)}{2} = \frac{n^{2} + n}{2} \quad \text{for } n \ge 1" in rest


def test_a_missing_file_is_skipped_only_in_a_preamble(tmp_path):
    (file := tmp_path / "paper.tex").write_text(CHAIN)
    report = check(file, order=3)
    assert report.status == 1 and "glyphtounicode" in report.skipped[f"{file}:2"]
    file.write_text(CHAIN.replace(r"\end{document}", r"\input{proofs}\end{document}"))
    assert check(file, order=3).status == 2


def test_the_lemma_of_a_closed_form_has_its_hypotheses(cli):
    found = cli("eval", "E[p(k, y)^2]", "--family", "poisson", "--explain", "--format", "markdown")
    hypotheses = found.output.split("**Lemma**")[1].split("```")[0]
    assert all(x in hypotheses for x in ("poisson", r"k = 0, 1, \dots", r"\mu > 0"))


def test_a_recurrence_states_its_start_even_if_sympy_knows_it():
    k = sympy.Symbol("k", positive=True, integer=True)
    assert str(recurrence(1 / k, k)).splitlines()[0].endswith("= 0 for k >= 1")


@pytest.mark.parametrize("command", ["eval", "recurrence"])
def test_an_expression_in_latex_is_shown_as_it_was_read(cli, command):
    latex, typed = r"\sum_{j=0}^n \binom{n}{j}", "sum(binomial(n, j), j, 0, n)"
    assert cli(command, latex).output.startswith(cli(command, typed).output)
    assert f"read as {typed}" in cli(command, latex).output
    assert json.loads(cli(command, latex, "--format", "json").output)["read_as"] == typed


@pytest.mark.parametrize("family", ["gaussian", "negative-binomial"])
@pytest.mark.parametrize(("kind", "letter"), [("p", "p"), ("tau", r"\tau")])
def test_a_short_table_reads_back(cli, family, kind, letter):
    text = cli("table", kind, "--short", "--family", family, "--order", "4", "--format", "markdown")
    rows = re.findall(r"^\| ([234]) \| \$`?(.*?)`?\$ \|$", text.output, re.MULTILINE)
    report = check([f"${letter}_{k}(y) = {row}$" for k, row in rows], family, order=2)
    assert [result.verdict for result in report] == ["proved"] * 3


@pytest.mark.parametrize(
    "name", ["rf", "ff", "stirling1", "stirling2", "hermite_e", "bell", "euler", "fibonacci"]
)
@pytest.mark.parametrize("power", [1, 2])
def test_a_function_in_a_value_reads_back(name, power):
    value = n + sympy.exp(DEFINITIONS[name].sympy(*(a + 1, n)[: DEFINITIONS[name].least]) ** power)
    found = exact_value(f"${UNBROKEN.expression(value)}$", subs={"a": 3, "n": 2})
    assert found == value.subs({a: 3, n: 2}).doit()


def test_cases_and_sums_stay_mathematics_in_a_narrow_column():
    total = sympy.Sum(sympy.rf(x + n + 1, a) * x**a / sympy.factorial(a) + a, (a, 0, n))
    latex = without_breaks(Latex(8).expression(total))
    assert exact_value(latex, subs={"n": 2}) == sympy.expand(total.subs(n, 2).doit())
    cases = sympy.Piecewise((n + 1, sympy.Eq(x, 1)), (x**n, True))
    words = " ".join(without_breaks(Latex(4).expression(cases)).split())
    assert words == r"(n + 1 \text{ if } x = 1, \text{ else } x^{n})"


def test_the_series_of_the_overlap_has_a_greek_letter(cli):
    latex = cli("mmse", "--series", "2", "--format", "latex").output
    assert r"\varepsilon^{2}" in latex and not re.search(r"\beps\b", latex)
