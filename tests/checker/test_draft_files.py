"""`symnef check --file paper.tex`."""

import json
from pathlib import Path

import pytest

from symnef import check
from symnef.runtime.errors import SymnefError

PAPER = r"""\documentclass{article}
\usepackage{own}
\begin{document}
% symnef
\[ a^2 - b^2 = (a-b)(a+b) \]
\input{part}
\begin{equation}\label{eq:far} \|L\| = O(1) \end{equation}
$$ xz = zx $$
\end{document}
"""
PART = r"""% symnef for x > 0
\begin{align}
  \sq{x + 1} &= x^2 + 2x + 1 && \text{by (3)} \\
    &> x^2 + 1 \label{eq:true} \\
    &= \sq{x - 1} \label{eq:false}
\end{align}
"""


@pytest.fixture(autouse=True)
def _paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("paper.tex").write_text(PAPER)
    Path("part.tex").write_text(PART)
    Path("own.sty").write_text(r"\newcommand{\sq}[1]{\left(#1\right)^2}")


def results(text, **options):
    Path("one.tex").write_text(text)
    return check(Path("one.tex"), order=3, **options).results


def test_a_failure_has_its_file_line_and_label(cli):
    run = cli("check", "--file", "paper.tex", "--all", "--format", "json")
    found = json.loads(run.stdout)
    assert [(x["file"], x["line"], x["label"], x["verdict"]) for x in found["results"]] == [
        ("paper.tex", 5, None, "proved"),
        ("part.tex", 3, "eq:true", "proved"),
        ("part.tex", 4, "eq:true", "proved"),
        ("part.tex", 5, "eq:false", "refuted"),
        ("paper.tex", 8, None, "proved"),
    ]
    assert "by (3)" in found["results"][1]["detail"]
    assert found["results"][2]["read_as"].replace(" ", "") == "x^2+2*x+1>x^2+1forx>0"
    assert list(found["skipped"]) == ["paper.tex:7"] and "eq:far" in found["skipped"]["paper.tex:7"]
    assert run.exit_code == 1


def test_as_windows_saves_it(cli):
    clean = cli("check", "--file", "paper.tex")
    for path in map(Path, ("paper.tex", "part.tex", "own.sty")):
        path.write_bytes(("\ufeff" + path.read_text().replace("\n", " \r\n")).encode())
    assert cli("check", "--file", "paper.tex").output == clean.output
    assert "part.tex:5  eq:false" in clean.output and "paper.tex:8" not in clean.output


@pytest.mark.parametrize("option", ["-o", "--certificate"])
@pytest.mark.parametrize("name", ["paper.tex", "part.tex", "own.sty"])
def test_no_file_that_was_read_is_overwritten(cli, option, name):
    before = Path(name).read_text()
    run = cli("check", "--file", "paper.tex", "--format", "json", option, name)
    assert (run.exit_code, Path(name).read_text()) == (2, before)
    assert "overwritten" in run.output


@pytest.mark.parametrize(
    ("mark", "aside"),
    [
        ("for x >= 2", ""),
        (": x >= sqrt(4)", ""),
        (r"for x \ge \two and n \ge 0", ""),
        (r"for all $x \ge 2$.", ""),
        ("for x >= 2", r"\quad (x < 9)"),
        ("", r", \quad x \ge 2"),
        ("", r"\quad \text{for all } x \ge 2"),
    ],
)
def test_conditions(mark, aside):
    text = "\\def\\two{2}\n%% symnef %s\n\\[ x^2 \\ge 2x %s \\]\n\\[ x^2 \\ge 2x \\]"
    assert [x.verdict for x in results(text % (mark, aside), all=True)] == ["proved", "refuted"]


def test_the_steps_of_a_chain_have_one_reading():
    first, second = results("% symnef\n\\[ n^2 \\ge n = \\binom{n}{1} + 0 \\cdot n! \\]")
    assert first.verdict == second.verdict == "proved" and first.reading == second.reading


def test_directives():
    found = results(
        "% @family poisson mu=2\n% symnef\n\\[ \\mathbb{E}[g(y)] = 6 \\]\n% @define g(x) = x^2\n"
        "% @famly gamma\n% symnef\n\\[ \\mathbb{E}[y] = \\mu \\]"
    )
    assert [(x.line, x.family, x.verdict) for x in found] == [
        (3, "poisson", "proved"),
        (5, None, "refused"),
        (7, None, "refused"),
    ]
    assert "line 5 of one.tex" in found[2].detail


def test_a_marked_step_that_cannot_be_read_is_refused_at_its_line():
    (found,) = results("% symnef\n\\begin{align} x &= x \\\\\n &= \\what \\\\\n &= x \\end{align}")
    assert (found.line, found.verdict) == (3, "refused") and r"\what" in found.detail


def test_each_case_is_checked():
    cases = r"\[ |x| = \begin{cases} x & x \ge 0 \\ x & x < 0 \end{cases} \]"
    assert [x.verdict for x in results(cases, all=True)] == ["proved", "refuted"]


def test_a_comment_about_symnef_is_listed_and_is_no_mark():
    Path("one.tex").write_text("% symnef found this\n\\[1 = 2\\]\n% symnef\n\\[1 = 1\\]")
    report = check(Path("one.tex"))
    assert report and list(report.skipped) == ["one.tex:1"]


def test_all_needs_a_document():
    with pytest.raises(SymnefError, match="LaTeX document"):
        check("1 = 1", all=True)


def test_an_operator_with_a_font_of_its_own():
    text = r"\DeclareMathOperator*{\E}{\mathbb{E}} \[ \E[y] = \mu \quad (3) \]"
    assert [x.verdict for x in results(text, family="poisson", all=True)] == ["proved"]


def test_a_wide_space_is_no_product():
    assert [x.verdict for x in results("% symnef\n\\[ x = x \\qquad z \\]")] == ["refused"]


def test_a_mark_holds_where_sigma_is_the_root_of_the_variance():
    text = "% symnef for x > 0\n\\[ x V(\\mu) = x \\sigma^2 > 0 \\]"
    first, second = results(text, family="gaussian")
    assert first.verdict == second.verdict == "proved"
