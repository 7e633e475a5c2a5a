"""What is found in a LaTeX document, before any of it is read as mathematics."""

import os
import re

import pytest

from symnef.language.drafts.draft import read_draft
from symnef.runtime.errors import SymnefError


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(path, text):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write(text)


def equations(text, every=True):
    save("paper.tex", text)
    return [x for part in read_draft("paper.tex", every).sections for _, x in part.statements]


def found(text, every=True):
    """Each chain without spaces, with its conditions after a |; or ! and its fault."""
    return [
        f"!{x.fault}" if x.fault else re.sub(r" |\\quad", "", "|".join([x.latex, *x.conditions]))
        for x in equations(text, every)
    ]


@pytest.mark.parametrize(
    "name", ["equation", "align", "gather", "multline", "eqnarray", "flalign", "alignat"]
)
@pytest.mark.parametrize("star", ["", "*"])
def test_each_environment(name, star):
    count = "{2}" * (name == "alignat")
    text = (
        f"\\[x=y\\]\n% symnef\n\\begin{{{name}{star}}}{count} a = b. \\end {{{name}{star}}}$$u=v$$"
    )
    assert found(text, every=False) == ["a=b"]
    assert found(text) == ["x=y", "a=b", "u=v"]


@pytest.mark.parametrize(
    ("name", "rows", "chains"),
    [
        ("align", r"a &= b \\ &\le c \\[2pt] &= d, \\* e &= f.\\", [r"a=b\lec=d", "e=f"]),
        ("align", r"a ={}& b \\ &\quad + c \nonumber \\ &\times d = e", [r"a=b+c\timesd=e"]),
        ("align", r"a &= b + \\ &c \\ &= d \times \\ &\times e", [r"a=b+c=d\timese"]),
        ("align", r"&a \\ &- b \\ &= c", ["a-b=c"]),
        ("align", r"a + b \\ - c &= d", ["a+b-c=d"]),
        ("align", r"a &= b \\ -a &= -b", ["a=b", "-a=-b"]),
        ("align", r"&a = b \\ &\quad - c = d", ["a=b-c=d"]),
        ("align", r"a &= b \\ &- c = d", ["a=b-c=d"]),
        ("displaymath", r"a = b \eqno(3)", ["a=b"]),
        (
            "align",
            r"a &= \left\{\begin{array}{l}1\end{array}\right. \\ c &= d",
            [r"a=\left\{\begin{array}{l}1\end{array}\right.", "c=d"],
        ),
        ("align", r"a &= b \\ [c] &= d", ["a=b", "[c]=d"]),
        ("align", r"a &= b \intertext{so that $x = 1$, and} &= c \tag{7}", ["a=b=c"]),
        ("align", r"a &= b && \text{by (3)} \\ &= c & \text{(Fubini)}", ["a=b=c"]),
        ("align", r"a &= b \quad \text{since } x > 0 \\ &= c && \eqref{x}", ["a=b=c"]),
        ("align", r"a &= b \quad (\text{by } \ref{x}) \\ &\overset{(a)}{=} c", ["a=b=c"]),
        ("align", r"a &= b && (k \ge 1) \\ &= c", [r"a=b=c|(k\ge1)"]),
        ("align", r"a &= b && \text{($k$ odd)} \\ &= c", [r"a=b=c|\text{($k$odd)}"]),
        ("align", r"a &= b, & k &\ge 1", [r"a=b|k\ge1"]),
        ("align", r"a &= b & c &= d \\ &= e & &= f", ["a=b=e", "c=d=f"]),
        ("align", r"a&=b \\ c&=d \\ &\forall k", [r"a=b|\forallk", r"c=d|\forallk"]),
        ("align", r"a &= \left(b \right. \\ &\left. + c\right)", [r"a=\left(b+c\right)"]),
        ("align", r"a &= \sum_{\substack{j=0\\j<n}} j", [r"a=\sum_{\substack{j=0\\j<n}}j"]),
        ("align", r"a &= \begin{cases}1&k\\0\end{cases}", [r"a=\begin{cases}1&k\\0\end{cases}"]),
        ("flalign", r"&& a &= b && \\ && &= c &&", ["a=b=c"]),
        ("eqnarray", r"\lefteqn{a} \\ &=& b \\ && {} + c \\ d &<& e", ["a=b+c", "d<e"]),
        ("gather", r"a = b, \\ -a = -b \\ c = d", ["a=b", "-a=-b", "c=d"]),
        ("multline", r"a = b \\ (c + d) \\ - e = f", ["a=b(c+d)-e=f"]),
        ("equation", r"\begin{split} a &= b \\ &= c \end{split}.", ["a=b=c"]),
        ("equation", r"\begin{aligned}[t]a&=b\\c&=d\end{aligned}\quad k>0", ["a=b|k>0", "c=d|k>0"]),
        ("align", r"a &= b \quad (3) \\ &= c \qquad (A.4)", ["a=b=c"]),
        ("equation", r"\boxed{a = b}", ["a=b"]),
        ("equation", r"a = b, \qquad c = d \quad\text{and}\quad e = f", ["a=b", "c=d", "e=f"]),
        ("equation", r"a = b, \quad \text{Var}(y) = d", ["a=b", r"\text{Var}(y)=d"]),
        ("equation", r"a = k, \quad k = 0, 1, \dots", [r"a=k|k=0,1,\dots"]),
        ("equation", r"a = b \text{ for } k, l \ge 1.", [r"a=b|\text{for}k,l\ge1"]),
        ("equation", r"f(x, y) = 1,000 \quad z", ["f(x,y)=1,000z"]),
    ],
)  # fmt: skip
def test_rows_become_chains(name, rows, chains):
    assert found(rf"\begin{{{name}}}{rows}\end{{{name}}}") == chains


@pytest.mark.parametrize(
    ("name", "rows", "fault"),
    [
        ("gather", r"a = b \\ -c = d", "may continue"),
        ("align", r"&x+x=2x \\ &-x-x=-2x", "may continue"),
        ("align", r"x+x=2x \\ -x-x=-2x", "may continue"),
        ("align", r"&\quad x+x=2x \\ &\quad -x-x=-2x", "may continue"),
        ("align", r"a &= b \\ &\quad c", "no relation"),
        ("align", r"a &= b - \\ &- c", "minus sign"),
        ("equation", r"x^2 = x, \quad x = 1", "condition or another"),
        ("equation", r"x^2 = y^2, \quad x + y = 0", "condition or another"),
        ("equation", r"a = b, \quad \cosh x \ge 1", "condition or another"),
        ("equation", r"a = {b", "never closed"),
        ("equation", r"\label{x}", "empty"),
    ],
)
def test_rows_with_two_readings(name, rows, fault):
    (said,) = found(rf"\begin{{{name}}}{rows}\end{{{name}}}")
    assert said.startswith("!") and fault in said


@pytest.mark.parametrize(
    ("rows", "conditions", "unread"),
    [
        (r"p_k &= b \\ c &= k, \quad k > 1", [], "k > 1"),
        (r"a &= r \\ c &= k \text{ for } k > 1", [], ""),
        (r"a &= k, \quad k > 0 \\ c &= k, \quad k > 1", ["k > 0"], ""),
        (r"a &= k, \quad k > 0 \\ c &= k \\ &k > 1", ["k > 0"], "k > 1"),
        (r"a &= k, \quad k > 0 & c &= k \text{ if } k > 1", ["k > 0"], "if k > 1"),
        (r"a &= k \\ &a > 0 \\ c &= k \\ &k > 1", ["a > 0"], "k > 1"),
        (r"a &= k, \quad a > 0 \\ c &= k \\ &k > 1", ["a > 0", "k > 1"], ""),
        (r"a &= k \\ c &= k \\ &k > 0 \\ &k < 9", ["k > 0", "k < 9"], ""),
    ],
)
def test_a_later_condition_changes_no_equation_in_silence(rows, conditions, unread):
    first, _ = equations(rf"\begin{{align}}{rows}\end{{align}}")
    assert (first.conditions, first.steps[0].reason) == (conditions, unread)


def test_each_step_has_its_line_and_label():
    text = r"""\begin{subequations}\label{all}
        \begin{align}
          a &= b \label{first} \\
            &= c \nonumber \\
            &\quad + d
            \le e \label{last} \\
          f &= g
        \end{align}\end{subequations}
        \begin{equation}\label{one}\begin{split} h &= i \\
          j &= k \end{split}\end{equation}
        \[ l = m \]"""
    steps = [(s.place.line, s.place.label) for x in equations(text) for s in x.steps]
    assert steps == [
        *[(3, "first"), (4, "last"), (6, "last"), (7, "all")],
        *[(9, "one"), (10, "one"), (11, None)],
    ]


@pytest.mark.parametrize(
    ("preamble", "used", "meant"),
    [
        (r"\newcommand{\s}{a+b}", r"2\s", "2a+b"),
        (r"\newcommand*\s{a+b}", r"\frac\s2", r"\frac{a+b}{2}"),
        (r"\newcommand{\f}[2][n]{#2^{#1}}", r"\f x\f[m]{y}", "x^{n}y^{m}"),
        (r"\newcommand{\s}{a}\renewcommand{\s}{b}\providecommand{\s}{c}", r"\s", "b"),
        (r"\def\f#1#2{#2#1}\def\g{\f}", r"\g ab", "ba"),
        (r"\def\s{a}\let\t=\s\def\s{b}", r"\t\s", "ab"),
        (r"\let\old\phi\renewcommand{\phi}{2\old}", r"\phi", r"2\phi"),
        (r"\def\E{a}\let\E\relax\DeclareMathOperator*{\E}{E}", r"\E", r"\operatorname{E}"),
        (r"\DeclarePairedDelimiter\n{|}{|}", r"\n*{a}\n[\big]b", r"\left|a\right|\left|b\right|"),
        (r"\NewDocumentCommand{\f}{O{n} m}{#2_#1}", r"\f{x}", "x_n"),
        (r"\newcommand{\mk}[1]{\def#1##1{##1!}}\mk\f", r"\f n", "n!"),
        (r"\def\s{a} {\def\s{b}} \begin{proof}\def\s{c}\end{proof}", r"\s", "a"),
        (r"\def\s{a} {\gdef\s{b}}", r"\s", "b"),
        (r"\def\s{a}\AtBeginDocument{\def\s{b}}", r"\s", "b"),
        (r"\newif\iflong\longtrue\iflong\def\s{a}\else\def\s{b}\fi", r"\s", "a"),
        (r"\ifx\s\undefined\def\s{a}\fi", r"\s", "a"),
        (r"\makeatletter\def\a@b{c}\def\s{\a@b}\makeatother", r"\s", "c"),
        (r"\newcommand{\s}{\ensuremath{a}\xspace}\def\unused{\unused}", r"\s", "a"),
        (r"\def\all#1{\ifx\all#1\else\expandafter\all\fi}\all AB\all", "a", "a"),
    ],
)
def test_macros(preamble, used, meant):
    assert found(rf"{preamble} \[ {used} = 0 \]") == [f"{meant}=0"]


def test_macros_in_the_order_of_the_document_and_around_displays():
    text = r"""\def\s{a}\def\be{\begin{equation}}\def\ee{\end{equation}}
        \newcommand{\eq}[1]{\[#1\]}\newenvironment{al}{\begin{align}}{\end{align}}
        \newcommand{\hide}[1]{}\newcommand{\new}[1]{{\color{red}#1}}
        \be \s = 1 \ee \def\s{b} \eq{\s = 2} \hide{\[ \s = 3 \]}
        \new{Then
          % symnef
          \begin{al} \s &= 4 \end{al}}"""
    assert found(text) == ["a=1", "b=2", "b=4"]
    assert [x.steps[0].place.line for x in equations(text, every=False)] == [7]


@pytest.mark.parametrize(
    ("preamble", "fault"),
    [
        (r"\def\s{\s}", "without end"),
        (r"\def\s{x\t}\def\t{\s y}", "without end"),
        (r"\def\d#1{\d{#1#1}}\def\s{\d x}", "without end"),
        (r"\def\d#1{#1#1#1#1#1#1#1#1}\def\s{\d{\d{\d{\d{\d{\d{\d{\d x}}}}}}}}", "more than"),
        (r"\def\s(#1){#1}", "plain substitution"),
        (r"\def\s{\ifmmode a\else b\fi}", "plain substitution"),
        (r"\ifnum1>0 \def\s{a}\else\def\s{b}\fi", "two definitions"),
        (r"\def\s{a}\ifthenelse{\x}{\def\s{b}}{}", "two definitions"),
    ],
)
def test_a_macro_that_cannot_be_followed_hides_nothing_else(preamble, fault):
    bad, good = found(rf"{preamble} \[ \s = 0 \] \[ a = b \]")
    assert fault in bad and good == "a=b"


@pytest.mark.parametrize(
    "hidden",
    [
        r"% \[ x = y \]",
        "\\iffalse \\ifx ab \\fi \\iff\n% symnef\n\\[ x = y \\] \\fi",
        r"\iftrue \else \[ x = y \] \fi \if0 \[ x = y \] \fi",
        r"\let\ifold\iffalse \ifold \[ x = y \] \fi",
        "\\begin{verbatim}\n% symnef\n\\[ x = y \\] { \\end{verbatim}",
        r"\begin{comment} \[ x = y \] \input{absent} \end{comment}",
        r"\excludecomment{old} \begin{old} $$ x = y $$ \end{old}",
        r"\verb|\[ x = y \]| \verb+$$+ \url{a%b$} \lstinline{\[}",
        r"$x$$y$ \$\$ 5\% a\\[2pt] b",
        "% @article{x, % symnefs",
    ],
)
def test_what_is_not_typeset_is_not_checked(hidden):
    assert found(f"{hidden}\n$$a = b$$\\end{{document}}\n% symnef\n\\[x = y\\]") == ["a=b"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("\\[a=b\\]\n% symnef\n", "no displayed equation after"),
        ("% symnef for k > 0\n% symnef\n\\[a=b\\]", "no displayed equation after"),
        ("\\[a=b\\] % symnef\n\\[c=d\\]", "line of its own"),
        ("\\[a=b\n% symnef\n=c\\]", "line of its own"),
        ("% symnef\n\\[a=b\n\\begin{equation}c=d\\end{equation}", r"has no \]"),
        ("% symnef\n\\begin{numcases}{a=}b\\end{numcases}\\[c=d\\]", "numcases is not read"),
        ("\\iffalse\n% symnef\n\\[a=b\\]", r"has no \fi"),
        ("\\newcommand{\\s}{a\n% symnef\n\\[a=b\\]", "has no }"),
        ("\\def\\eq#1;{\\[#1\\]}\\begin{document}\n% symnef\n\\eq a=b; \\[c=d\\]", "substitution"),
    ],
)
def test_no_mark_is_lost(text, fault):
    assert fault in found(text, every=False)[0]


def test_a_document_without_marks_says_what_to_do():
    with pytest.raises(SymnefError, match="--all"):
        found(r"\[a=b\]", every=False)


def test_files_are_found_from_the_main_one():
    main = r"""\usepackage{amsmath, own}\begin{document}\input{parts/a}
        \include{parts/b.tex}\subfile{parts/s}\input parts/b \[\s=0\]\end{document}"""
    save("book/main.tex", main)
    save("book/own.sty", r"\def\o@n{n}\newcommand{\s}{\o@n}\endinput\def\s{m}")
    save("book/parts/a.tex", "\n\\[\\s=1\\]\\input{parts/b}")
    save("book/parts/b.tex", r"\[\s=2\]")
    save("book/parts/s.tex", r"\documentclass[../main]{subfiles}\def\s{m}"
         r"\begin{document}\input{b}\end{document}\[x=y\]")  # fmt: skip
    sections = read_draft("book/main.tex", True).sections
    places = [(os.path.relpath(p.file, "book"), p.line, x.latex) for p, x in sections[0].statements]
    b = (os.path.join("parts", "b.tex"), 1, "n=2")
    assert places == [
        (os.path.join("parts", "a.tex"), 2, "n=1"),
        b,
        b,
        b,
        b,
        ("main.tex", 2, "n=0"),
    ]
    save("book/parts/t.tex", r"\documentclass[../main]{subfiles}\begin{document}\[\s=3\]")
    ((_, alone),) = read_draft("book/parts/t.tex", True).sections[0].statements
    assert alone.latex == "n=3"


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("absent", "no file absent.tex"),
        ("a", "paper.tex reads a.tex reads paper"),
        ("pipe", "regular"),
    ],
)
def test_a_bad_input_hides_nothing_else(name, fault):
    save("a.tex", r"\input{paper}")
    if name == "pipe":
        os.mkfifo("pipe.tex")
    bad, good = found(rf"\input{{{name}}} \[a=b\]")
    assert fault in bad and good == "a=b"


def test_inputs_that_multiply_are_refused(monkeypatch):
    monkeypatch.setattr("symnef.language.drafts.inputs.MAX_INPUTS", 50)
    for n in range(20):
        save(f"{n}.tex", rf"\input{{{n + 1}}}\input{{{n + 1}}}")
    with pytest.raises(SymnefError, match="too large"):
        found(r"\input{0}")


def test_a_subfile_ends_its_own_definitions_only():
    save("a.tex", r"\documentclass[paper]{subfiles}\begin{document}\def\s{b}\[\s=1\]\end{document}")
    assert found(r"\begin{document}\def\s{a}\subfile{a}\[\s=2\]") == ["b=1", "a=2"]
