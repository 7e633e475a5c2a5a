"""Nothing runs off the page, under a real pdflatex."""

import pytest

from symnef import check, table
from tests.render.reading import compile_latex, in_an_article, needs_tex

pytestmark = needs_tex

FAMILIES = ["gaussian", "poisson", "gamma", "binomial", "negative-binomial", "sech", "morris"]
SECH = {"r": 1, "mu": 0}


@pytest.mark.parametrize("family", FAMILIES)
def test_symbolic_tables_fit_a_narrow_page(family, tmp_path):
    tables = [table(kind, family, order=10) for kind in ("p", "tau", "moments")]
    tables += [table(kind, family, order=7, centered=True) for kind in ("p-hat", "tau-hat")]
    compile_latex(in_an_article(*(t.render("latex") for t in tables)), tmp_path)


@pytest.mark.parametrize(
    "arguments",
    [("tau", "sech", 60, SECH), ("p", "morris", 10, None), ("families", None, 0, None)],
    ids=["sech", "morris", "families"],
)
def test_a_standalone_document_needs_one_run(arguments, tmp_path):
    kind, family, order, subs = arguments
    document = table(kind, family, order=order, subs=subs).render("latex", standalone=True)
    assert "Rerun" not in compile_latex(document, tmp_path)


@pytest.mark.parametrize("options", ["10pt", "12pt,a4paper"])
def test_every_other_kind_fits(options, tmp_path):
    sheets = [
        table("tau", "sech", order=60, subs=SECH),
        table("p-hat", "gamma", order=8, subs={"alpha": "1/12345678901234567891", "mu": "pi"}),
        *(table("c", order=order) for order in (8, 30)),
        table("c", order=25, bounds=True),
        table("c", order=4, bounds=True, digits=40),
        table("families"),
        table("expansion", "sech", expression="p(4, y)*p(5, y, μ²)"),
        table("norm", model="sbm", order=7),
        check(["p(k + 9, y) = tau(k + 9, y)", "E[y·p(k, y)²] ≥ 0"], "gamma", order=2).sheet(True),
    ]
    compile_latex(in_an_article(*(s.render("latex") for s in sheets), options=options), tmp_path)
