"""Statements and proofs in the reports."""

import pickle
import re
from itertools import product

import pytest
import sympy
from sympy import Eq, Function, Implies, Lambda, Sum, Symbol, binomial, symbols, sympify

from symnef import Poisson, check, recurrence, verify
from symnef.language.statements import Typed
from symnef.proving import prover
from symnef.render.latex_math import Latex
from symnef.typesetting import formulas
from symnef.typesetting.writing import typeset
from symnef.verifier.catalogue import catalogue
from tests.render.reading import compile_latex, needs_tex

SQUARES = "sum(binomial(n, j)^2, j, 0, n) = binomial(2n, n)"
FIBONACCI = "F(n) = F(n-1) + F(n-2), F(0) = 0, F(1) = 1"


def flat(latex):
    return "".join(re.sub(r"\\(nobreak|allowbreak|\*)", "", latex).split())


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("((x + 1))/(2*k)", r"\frac{x + 1}{2 k}"),
        ("x - (y - 1) + (k + 1)", "x - (y - 1) + k + 1"),
        ("-(x/2)^(k/2)", r"-\Bigl(\frac{x}{2}\Bigr)^{k/2}"),
        ("2*(1/3)*4", r"2 \cdot \frac{1}{3} \cdot 4"),
        ("sum(j, j, 0, k)*k", r"\Bigl(\sum_{j=0}^{k} j\Bigr) k"),
        ("k*sum(j + 1, j, 0, k)", r"k \sum_{j=0}^{k} (j + 1)"),
        ("sin(k + 1)*x", r"\sin(k + 1) \cdot x"),
        ("p(k, y, x)^2", "p_{k}(y; x)^{2}"),
        ("E[y, x] + log(x, 2)", r"\mathbb{E}_{x}[y] + \log_{2}(x)"),
        ("diff(V(mu), mu, 2)", r"\frac{\partial^{2}}{\partial \mu^{2}} V(\mu)"),
        ("sin(x)^2 + log(x)^2", r"\sin^{2}(x) + (\log(x))^{2}"),
    ],
)
def test_brackets_stand_only_where_they_are_needed(text, latex):
    assert typeset(Typed.parse(text).root.parts[0]) == latex


@pytest.mark.parametrize("format", ["latex", "markdown"])
def test_a_report_sets_what_was_read_and_escapes_the_rest(tmp_path, format):
    (file := tmp_path / "lines.txt").write_text(f"{SQUARES}\n(lambda + 1)^2 = 1\nx_1 = 5%\n")
    found = flat(check(file, order=2).sheet().render(format))
    assert r"\sum_{j=0}^{n}\binom{n}{j}^{2}=\binom{2n}{n}" in found
    assert r"$n=0,1,\dots$" in found and r"at$\lambda$" in found
    assert r"x\_1=5" in found and "x_{1}" not in found


def test_a_lemma_names_the_family_and_the_values_that_were_set():
    found = recurrence("sum(binomial(n, j)*E[y]^j, j, 0, n)", family="poisson", subs={"mu": 2})
    lemma = flat(found.sheet(explain=True).render("latex")).partition("Lemma")[2]
    assert "familypoisson" in lemma and r"$\mu=2$" in lemma.partition("Proof")[0]


def test_a_narrow_column_has_no_python():
    x, j, n = symbols("x j n")
    cases = sympy.Piecewise((x**5 + 3 * x + n**7, x > 1), (j, True))
    for kind in (sympy.Product, sympy.Integral, Sum):
        latex = Latex(8).expression(kind(cases, (j, 0, n), (x, 0, 1)))
        assert set(re.findall(r"\\text\{ ?(\w+)", latex)) == {"if", "else"}
    assert Latex(4).expression(binomial(n + x - 1, x)) == r"{\binom{n + x - 1}{x}}"


def test_a_statement_in_sympy_is_set_too():
    k, j, y, mu = symbols("k j y mu")
    sums = Implies(k >= 1, Eq(Sum(binomial(k, j), (j, 0, k)), 2**k))
    found = flat(check([sums, Eq(Poisson().p(k, y, mu), y / 2)]).sheet().render("markdown"))
    assert r"\sum_{j=0}^{k}\binom{k}{j}=2^{k}\quad\text{for}k\ge1" in found
    assert r"p_{k}(y;\mu)=\frac{y}{2}" in found


def test_a_name_from_sympy_is_never_latex():
    name = Symbol(r"\input{x}$")
    assert r"\input" not in check(Eq(name + 1, name**2)).sheet().render("latex")


def equations(steps):
    """Each equation of the text, in sympy."""
    known = {"factorial": sympify("factorial"), **{x: Function(x) for x in "FGST"}}
    for text in re.findall(
        r"(?:where|certificate|<= [n +0-9]+,) ([^=]+ = [^=]+?)[.,] [A-Zw]", steps
    ):
        yield [sympify(side, known) for side in text.split(" = ")]


@pytest.mark.parametrize(
    "summand", ["binomial(n, j)^2", "binomial(n, j)*binomial(n + j, j)", "binomial(n, 2j)*3^j"]
)
def test_a_reader_can_check_the_certificate(summand):
    (step, *_) = recurrence(f"sum({summand}, j, 0, n)").outcome.proof
    (F, f), (G, g), (left, right) = equations(step)
    gap = (left - right).replace(F.func, Lambda(F.args, f)).replace(G.func, Lambda(G.args, g))
    n, j = F.args
    given = sympify(summand.replace("2j", "2*j"))
    for at in ({n: a, j: b} for a, b in product([6, 9], [0, 1, 2])):
        assert gap.subs(at) == 0 and f.subs(at) == given.subs(at)


def test_a_lemma_has_its_hypotheses_and_its_initial_cases():
    report = check(
        "sum(F(j), j, 0, n)*V(mu) = mu*(F(n+2) - 1)", "poisson", define=FIBONACCI, order=3
    )
    lemma = flat(report.sheet(explain=True).render("markdown")).partition("Lemma")[2]
    statement, _, proof = lemma.partition("Proof")
    for part in ("poisson", r"V(\mu)=\mu", "F(n)=F(n-1)+F(n-2)", "F(1)=1", r"\mu>0"):
        assert part in statement
    assert "initialcase$n=0$" in proof


def test_a_proof_takes_no_letter_that_has_a_meaning():
    report = check("d*S(n) = d*binomial(2n, n)", define="S(n) = sum(binomial(n, j)^2, j, 0, n)")
    proof = " ".join(report.results[0].proof)
    assert "Let T(n) = " in proof and "Let D be" in proof


def test_a_long_certificate_is_left_to_its_file(monkeypatch):
    monkeypatch.setattr("symnef.proving.explaining._MAX_CHARACTERS", 50)
    step = check(SQUARES, order=2).results[0].proof[0]
    assert "--certificate" in step and "G(n, j) =" not in step.partition("with which")[0]


def test_text_needs_no_latex_and_no_steps(monkeypatch):
    monkeypatch.setattr(formulas, "typeset", None)
    assert "G(n, j)" in check(SQUARES, order=2).sheet(explain=True).render()
    monkeypatch.setattr(prover, "explained", lambda *_: 1 / 0)
    assert "1 proved" in repr(check(SQUARES, order=2))


def test_results_pickle_with_their_formulas():
    n = Symbol("n", integer=True, nonnegative=True)
    found = check([SQUARES, "sum(t^k, k, 0, oo) = 1/(1 - t)", Eq(2 ** (n + 1), 2 * 2**n + n)])
    for given in (
        found,
        verify("addition", "gamma", order=2),
        recurrence("E[y^k]", family="gamma"),
    ):
        copy = pickle.loads(pickle.dumps(given))
        assert copy.sheet(explain=True).render("latex") == given.sheet(explain=True).render("latex")
    assert {type(x) for x in (found.results[0].claim, *found.results[0].proof)} == {str}


def test_each_claim_has_a_sentence_with_closed_formulas():
    assert all(x.typeset and not (x.typeset + x.conclusion).count("$") % 2 for x in catalogue())


@needs_tex
def test_lemmas_compile(tmp_path):
    statements = [SQUARES, "E[p(k, y)^2] = a(k)*V(mu)^k", "k <= k^2 <= k^3", "c(k, 1) >= 0"]
    sheet = check(statements, "poisson", order=3).sheet(explain=True)
    compile_latex(sheet.render("latex", standalone=True), tmp_path)
