"""A file of certificates is untrusted input."""

import json
from functools import partial, reduce

import pytest

from symnef.kernel import session
from symnef.verdicts import certificate_files
from symnef.verdicts.kernel_text import written
from tests.kernel.writing import ALGEBRA, cases, certificate, residues, term

TRUE, FALSE = certificate("1 + 1 = 2"), certificate("1 + 1 = 3")


def file_of(*certificates, version=1):
    data = {"format": "symnef certificates", "version": version, "certificates": certificates}
    return json.dumps(data)


def zero(left, **parts):
    return certificate((left, "=", 0), **parts)


def nested(depth):
    return reduce(lambda x, _: ["sin", x], range(depth), 0)


def doubling(depth, start):
    """Values of which each uses the one before it twice."""
    return [("v", start), *[("v", "atan(v) + sin(v)")] * depth]


@pytest.fixture
def recheck(cli, tmp_path):
    def run(content):
        path = tmp_path / "proofs.json"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("recheck", path)

    return run


def test_the_status_is_0_only_if_all_are_accepted(recheck):
    assert recheck(file_of(TRUE, TRUE)).exit_code == 0
    found = recheck(file_of(TRUE, FALSE))
    assert found.exit_code == 1
    assert "1 + 1 = 3" in found.output and "1 accepted, 1 rejected" in found.output


MALFORMED = {
    "empty": ("", "no file of certificates"),
    "binary": (b"\xff\xfe\x00", "UTF-8"),
    "cut short": (file_of(TRUE)[:-9], "no file of certificates"),
    "other JSON": ("[1]", "no file of certificates"),
    "later version": (file_of(TRUE, version=2), "version 1"),
    "no certificate": (file_of(), "holds no certificate"),
    "a key twice": (file_of(TRUE).replace('"right"', '"right": 3, "right"'), "key twice"),
    "long number": (file_of(zero(10**200)), "digits"),
    "no object": (file_of(7), "lacks a key"),
    "no statement": (file_of({**TRUE, "statement": []}), "lacks a key"),
    "a label": (file_of({**TRUE, "statement": {**TRUE["statement"], "text": ""}}), "lacks a key"),
    "no step": (file_of({**TRUE, "proof": None}), "no step"),
    "no rule": (file_of({**TRUE, "proof": {"rule": "obvious"}}), "no step"),
    "no lemma": (file_of({**TRUE, "lemmas": {"L": 1}}), "a lemma needs"),
    "float": (file_of(zero(0.0)), "no term"),
    "boolean": (file_of(zero(False)), "no term"),
    "1/0": (file_of(zero(["number", "1/0"])), "no term"),
    "few arguments": (file_of(zero(["bernoulli"])), "a part is missing"),
    "many arguments": (file_of(zero(["sin", 0, 0])), "a part is missing"),
    "deep brackets": ("[" * 10**5, "too deeply"),
    "deep term": (file_of(zero(nested(400))), "too deeply"),
    "deep and unused": (file_of(zero(["when", 0, 0, nested(290)])), "too deep"),
    "many values": (file_of(zero(0, values=[("v", 0)] * 5000)), "too deep"),
}


@pytest.mark.parametrize(("content", "reason"), MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_file_has_status_2(recheck, content, reason):
    found = recheck(content)
    assert found.exit_code == 2 and reason in found.output


def test_a_large_file_is_refused(recheck, monkeypatch):
    monkeypatch.setattr(certificate_files, "MAX_BYTES", 100)
    found = recheck(file_of(TRUE))
    assert found.exit_code == 2 and "too large" in found.output


@pytest.mark.parametrize("junk", [["number", ""], ["sum", [], 1], None, {"a": 1}, [], [[]], 1.5])
def test_a_rejected_statement_is_printed_whatever_it_holds(recheck, junk):
    found = recheck(file_of(zero(["add", ["pow", 0, -1], junk])))
    assert found.exit_code == 1 and "1 rejected" in found.output


HUGE = {
    "power": zero("2**10**50"),
    "degree": zero("x**10**50", reals="x"),
    "terms": zero("(x + y + z + 1)**10**4", reals="x y z"),
    "factorial": zero("factorial(10**12)"),
    "bell": zero("bell(10**9)"),
    "sum": zero("sum(j, j, 0, 10**12)"),
    "sequence": zero("hermite(10**12, 1)"),
    "coefficient": zero("coeff(t, exp(t), 10**12)"),
    "moment": zero("E(y, y**10**4, 1, 1)"),
    "quotient": zero("(x**20000 - 3**20000)/(x - 3)", reals="x"),
    "dense quotient": zero(
        "*".join(f"({x}**60 - 1)" for x in "abcd") + "/((a - 1)*(b - 1)*(c - 1)*(d - 1))",
        reals="a b c d",
    ),
    "stirling": zero("stirling1(3000, 1500)"),
    "root": zero("1/(2**(1/10**12) + 3)"),
    "one large coefficient": zero("(2**10**5*x**2 + x + 1)*(y + 1)**60*(z + 1)**60", reals="x y z"),
    "cases": zero("k", proof=cases("k", 0, 10**50), indices="k"),
    "residues": zero("k", proof=residues("k", 10**50, "q"), indices="k"),
    "conditions": zero(0, given=["1"] * 2000, values=[("v", 0)] * 2000),
    "inequalities": zero(
        0,
        indices="a b c",
        given=[f"{(-1) ** n * n}*a + {n * n % 31}*b - {n**3 % 37}*c + 9" for n in range(300)],
    ),
    "long line on trust": zero("v/v - 1", proof=ALGEBRA, reals="x", values=doubling(25, "x")),
}


@pytest.mark.parametrize("name", HUGE)
def test_work_is_counted_before_it_is_done(recheck, monkeypatch, name):
    monkeypatch.setattr(session, "started", partial(session.started, 1e8))
    found = recheck(file_of(HUGE[name]))
    assert found.exit_code == 2
    assert "more work" in found.output or "too l" in found.output


@pytest.mark.parametrize(
    "text",
    [
        "a - (b - c)",
        "a - (b + c)*d",
        "a + (-b + c)",
        "a/(b*c)/d",
        "a/(b/c)",
        "-(a + b)",
        "-a**2 - -b",
        "(-a)**2*(-2)**3",
        "(a**2)**3 + a**2**3",
        "(1/a)**2 + 1/a**2 + a**-2",
        "(a**-1)**-1*b",
        "a**(b - c)/(-3*d)",
    ],
)
def test_printed_brackets_keep_the_value(text):
    values = {"a": 2, "b": 7, "c": 3, "d": 5}
    printed = written(term(text)).replace("^", "**")
    assert eval(printed, values) == pytest.approx(eval(text, values))


def test_different_names_are_printed_differently():
    names = ["e", ["e"], "pi", ["pi"], "1", 1, True, "True", "lamda", "lambda", "x", "x ", '"x "']
    names += [None, "null", 1.0, ["sin", "x"], ["?sin", "x"], "sin(x)"]
    assert len({written(name) for name in names}) == len(names)
