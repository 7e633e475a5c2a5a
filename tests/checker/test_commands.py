import json
from concurrent.futures import ProcessPoolExecutor

import pytest
from sympy import symbols, sympify

from symnef import check

DRAFT = """\ufeff# Section 2
E[y] = mu   # every family

@family poisson mu = 1/2
E[y^2] = 3/4
E[y^2 = 1
@family gamma, exponential μ=2
V(mu) = 2
@family poison
E[y] = mu
"""


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["-x*cos(x) = -cos(x)*x"], 0),
        (["--x = x"], 0),
        (["-omega = -omega", "--order", 3], 0),
        (["1 = 2", "k = 1 for k < 0"], 1),
        (["k = 1 for k < 0"], 3),
        (["1 = 2", "foo(k) = 1"], 2),
        (["1 = 1", "--set", "m=3"], 2),
        (["E[p(k, y)*p(k+1, y)] = 0", "--variance", "mu^3"], 1),
        (["phat(1, y) = 0", "--variance", "mu^3"], 2),
        ([], 2),
    ],
)
def test_status(cli, arguments, status):
    assert cli("check", *arguments).exit_code == status


def test_a_file_as_windows_saves_it(cli, tmp_path):
    (path := tmp_path / "draft.txt").write_bytes(DRAFT.replace("\n", "\r\n").encode())
    run = cli("check", "--file", path, "--format", "json")
    found = [(r["line"], r["family"], r["verdict"]) for r in json.loads(run.stdout)["results"]]
    assert run.exit_code == 2
    assert [verdict for line, _, verdict in found if line == 2] == ["proved"] * 6
    assert found[6:] == [
        (5, "poisson", "proved"),
        (6, None, "refused"),
        (8, "gamma", "refuted"),
        (8, "exponential", "refuted"),
        (9, None, "refused"),
        (10, None, "refused"),
    ]


def test_a_family_after_the_values_is_not_a_factor(tmp_path):
    (path := tmp_path / "draft.txt").write_text("@family poisson mu=1 gamma\nE[y] = 1\n")
    assert "gamma before the values" in check(path).results[0].detail


def test_a_file_in_place_of_a_statement(cli, tmp_path):
    (path := tmp_path / "draft.txt").write_text("1 = 1")
    assert "--file" in cli("check", path).stderr


def test_json_reads_back(cli):
    run = cli("eval", "-beta*E[y^2] + λ", "--family", "poisson", "--format", "json")
    beta, mu, lamda = symbols("beta mu lamda")
    assert sympify(json.loads(run.stdout)["value"]) == -beta * mu**2 - beta * mu + lamda
    assert cli("eval", "exp(1)", "--digits", 6).stdout == "2.71828\n"
    assert cli("eval", "x", "--digits", 6).exit_code == 2


@pytest.mark.parametrize("format", ["text", "json", "latex", "markdown", "csv"])
def test_every_format(cli, format):
    assert "refuted" in cli("check", "x^2 = x_1", "--explain", "--format", format).stdout
    assert "15" in cli("eval", "c(6, 3)", "--format", format).stdout


def test_other_processes_give_the_same_results():
    statements = ["x/x = 1", "E[p(k, y)^2] = a(k)*V(mu)^k", "E[y^2] = mu^2"]
    here = check(statements, ["poisson", "gamma"], order=4).results
    with ProcessPoolExecutor(2) as executor:
        assert check(statements, ["poisson", "gamma"], order=4, executor=executor).results == here
    assert check(statements, ["poisson", "gamma"], order=4, jobs=2).results == here
