import json
import re

import pytest
from sympy import Symbol, sympify


def test_a_refutation_exits_with_1_and_reads_back(cli):
    done = cli("verify", "orthogonality", "--variance", "mu^3", "--format", "json")
    (result,) = json.loads(done.stdout)["results"]
    assert (done.exit_code, result["verdict"], result["order"]) == (1, "refuted", 12)
    assert result["counterexample"]["at"] == {"k": "3", "l": "2"}
    assert sympify(result["counterexample"]["left"]) == 6 * Symbol("mu") ** 9


def test_a_default_family_that_does_not_fit_is_skipped_and_named(cli):
    done = cli("verify", "PROP_3.7", "c-bound", "--set", "mu=-1", "--order", 3, "--format", "json")
    answer = json.loads(done.stdout)
    assert [result["family"] for result in answer["results"]] == ["gaussian", "sech", None]
    assert list(answer["skipped"]) == ["poisson", "gamma", "binomial", "negative-binomial"]


def test_the_order_that_a_refusal_names_suits_every_family(cli, monkeypatch):
    monkeypatch.setattr("symnef.runtime.limits.available_memory", lambda: 2**24)
    command = "verify", "orthogonality", "--order"
    fits = int(re.search(r"order (\d+) would fit", cli(*command, 9000).stderr)[1])
    assert (cli(*command, fits).exit_code, cli(*command, fits + 1).exit_code) == (0, 2)


@pytest.mark.parametrize("command", ["check --file", "norm --degree 1", "table norm"])
def test_an_input_is_not_overwritten(cli, tmp_path, command):
    path = tmp_path / "mine.txt"
    path.write_text("x = x")
    assert "named twice" in cli(*command.split(), path, "-o", path).stderr
    assert path.read_text() == "x = x"


@pytest.mark.parametrize("format", ["text", "latex", "markdown", "csv", "json"])
def test_every_format(cli, format):
    done = cli("verify", "addition", "--family", "gamma", "--explain", "--format", format)
    assert done.exit_code == 0
    assert "proved" in done.stdout
    assert "kernel" in done.output
    assert "prop-3.12" in cli("claims", "--format", format).stdout


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_certificates_are_accepted_by_recheck(cli, tmp_path, jobs):
    path = tmp_path / "proofs.json"
    arguments = "cor-3.4", "f-series", "c-bound", "--family", "sech", "--jobs", jobs
    assert cli("verify", *arguments, "--certificate", path).exit_code == 0
    done = cli("recheck", path, "--format", "csv")
    assert done.exit_code == 0
    assert "= a_hat(k, v2)*(x - mu)^k" in done.stdout
    assert "10 accepted" in done.output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("orthogonalty", "Did you mean 'orthogonality'"),
        ("--family poison", "Did you mean 'poisson'"),
        ("--family poisson --set mu=-1", "must lie in"),
        ("--family binomial --set m=2.5", "trials"),
        ("--set alpah=2", "Did you mean 'alpha'"),
        ("--set mu", "NAME=VALUE"),
        ("--set mu=1 --set mu=2", "set twice"),
        ("--order -1", "whole number"),
        ("--order 1000000000", "limit"),
        ("orthogonality --order 90000", "would fit"),
        ("--variance x^3", "in mu"),
        ("--variance exp(mu)", "polynomial"),
        ("-o no/such/folder.txt", "does not exist"),
        ("--jobs 0", "jobs"),
    ],
)
def test_bad_input_exits_with_2(cli, arguments, cause):
    done = cli("verify", *arguments.split())
    assert (done.exit_code, done.stdout) == (2, "")
    assert cause in done.stderr


def test_the_text_report_has_a_row_for_each_claim(cli):
    claims = ["cor-4.2", "f-series", "addition", "prop-4.1", "c-bound", "table-1"]
    arguments = ["verify", *claims, "--as-printed", "--order", 3]
    header, *rows = (lines := cli(*arguments).output.splitlines())[:7]
    assert [row.split("  ")[0] for row in rows] == ["Table 1", "3.7", "3.12", "4.1", "(58)", "4.2"]
    assert rows[1].count("proved") == 6 and rows[2].index("refuted") == header.index("other")
    assert lines[8].startswith("f-series is refuted: at v = 1, t = -1")
    assert cli(*arguments, "--details").output.count("addition") == 6
