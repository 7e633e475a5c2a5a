import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from symnef import Model
from symnef.experiments import family_plots, model_plots


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli(*shlex.split("sample wigner --set n=200 --set λ=3 --seed 1 -o y.npy --labels s.txt"))
    return lambda line: cli(*shlex.split(line))


def fresh(line, before="", after=""):
    """Runs a command in a new interpreter."""
    command = f"try: symnef({shlex.split(line)})\nfinally: {after or 'pass'}"
    code = f"import sys\n{before}\nfrom symnef.cli.app import symnef\n{command}"
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_from_sample_to_estimate(run):
    found = json.loads(run("detect y.npy --set lambda=3 --format json").output)
    assert found["planted"] is True and found["statistic"] > found["threshold"] == pytest.approx(
        8 / 3
    )
    summary = json.loads(run("recover y.npy -o m.csv --labels s.txt --format json").output)
    m, s = np.loadtxt("m.csv"), np.loadtxt("s.txt")
    assert summary["error"] == pytest.approx(np.mean((np.outer(m, m) - np.outer(s, s)) ** 2))
    assert summary["error"] < 0.05


@pytest.mark.parametrize("format", ["txt", "json"])
def test_the_quick_route_prints_what_the_writers_do(run, format):
    run(f"detect y.npy --set λ=sqrt(9/4) -o found.{format}")
    printed = run(f"detect y.npy --set lambda=1.5 --format {format}").output
    assert printed == Path(f"found.{format}").read_text()


def test_a_file_for_each_kind_of_vertex(run):
    sizes = "--set N=40 --set n=30 --set rho=1/2"
    run(f"sample biclique {sizes} --seed 1 -o x.csv --labels rows.txt --labels columns.txt")
    X, planted = (
        np.loadtxt("x.csv", delimiter=","),
        np.outer(np.loadtxt("rows.txt"), np.loadtxt("columns.txt")) == 1,
    )
    assert X[planted].all() and X[~planted].mean() == pytest.approx(0.5, abs=0.06)


def test_no_signal_leaves_the_old_estimate(run):
    Path("m.txt").write_text("old")
    run("sample wigner --null --set n=200 --seed 1 -o z.mtx")
    result = run("recover z.mtx -o m.txt")
    assert result.exit_code == 3 and "no signal" in result.output
    assert Path("m.txt").read_text() == "old"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("detect y.npy", "--set lambda"),
        ("sample contextual --null --set N=2 --set n=3 -o x.csv", "2 x 3 and 3 x 3"),
        ("sample biclique --set N=2 --set n=3 --set rho=1 -o x.csv --labels l.txt", "there are 2"),
        ("detect y.npy --set lambda=0", "positive"),
        ("detect y.npy --set lambda=1/0", "Error"),
        ("detect y.npy --set lambda=2 --set n=3", "'n'"),
        ("detect y.npy --set lambda=2 --test tcpa", "'tpca'"),
        ("detect absent.mtx --set lambda=2", "No such file"),
        ("recover y.npy -o y.npy", "named twice"),
        ("recover y.npy -o m.xlsx", ".npy"),
        ("recover y.npy -o -", ".npy"),
        ("recover y.npy --labels y.npy", "200 finite numbers"),
        ("sample wigner --set n=3 --null -o z.npy --labels s.txt", "no planted labels"),
        ("sample mixd -o z.npy", "Did you mean 'mixed'"),
        ("sample wignr -o z.npy", "Did you mean 'wigner'"),
        ("plot figure-1 -o f.jpg", ".pdf"),
        ("plot figure-1 --order 3 -o f.pdf", "does not take --order"),
        ("plot p -o f.pdf", "--family"),
        ("plot p --family morris -o f.pdf", "v0"),
        ("plot p --family sech --order 1000 -o f.pdf", "limit"),
        ("plot norm -o f.pdf", "name the model"),
        ("plot norm wigner -o f.pdf", "lambda, n"),
        ("plot threshold sbm -o f.pdf", "one symbol"),
    ],
)
def test_bad_input(run, line, cause):
    result = run(line)
    assert result.exit_code == 2 and cause in result.output


@pytest.mark.parametrize("line", ["detect y.npy --set lambda=3/2", "recover y.npy -o m.npy"])
def test_sympy_and_matplotlib_are_not_imported(run, line):
    result = fresh(line, after="print({'sympy', 'matplotlib'} & set(sys.modules))")
    assert result.returncode == 0 and result.stdout.endswith("set()\n")


def test_without_the_extra(run):
    hidden = "sys.modules.update(numpy=None, scipy=None, matplotlib=None)"
    for line in ("sample mixed -o z.npy", "detect y.npy", "recover y.npy", "plot f -o f.pdf"):
        result = fresh(line, hidden)
        assert result.returncode == 2 and 'pip install ".[experiments]"' in result.stderr
    assert "0.6922" in fresh("mmse 1.5", hidden).stdout


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("figure-1 -o f.pdf", b"%PDF"),
        ("figure-2 -o f.svg", b"<?xml"),
        ("tau-hat --family sech -o f.PNG", b"\x89PNG"),
        ("norm clique --set n=9 --set size=4 --degree 4 -o f.svg", b"<?xml"),
        ("recovery --set n=40 --runs 1 --seed 2 -o f.pdf", b"%PDF"),
    ],
)
def test_plots_are_written(run, line, start):
    assert run(f"plot {line}").exit_code == 0
    assert Path(line.split()[-1]).read_bytes().startswith(start)


def curves(figure):
    return [line.get_data() for line in figure.axes[0].lines]


def test_the_curves_of_f():
    t = curves(family_plots.f_curves())[0][0]
    wanted = [1 / (1 - t), (1 - t / 2) ** -2, np.exp(t), (1 + t / 2) ** 2, 1 + t]
    for (_, drawn), values in zip(curves(family_plots.f_curves()), wanted, strict=True):
        assert drawn == pytest.approx(values)


def test_polynomials_keep_their_digits_far_from_zero():
    y, drawn = curves(family_plots.polynomials("p", "gaussian", order=12, subs={"mu": 10**9}))[12]
    assert drawn == pytest.approx(np.polynomial.HermiteE.basis(12)(y - 10**9), abs=1e-6)
    assert len(curves(family_plots.polynomials("p-hat", "bernoulli"))) == 2


def test_the_threshold_falls_to_that_of_tpca():
    (_, drawn), (_, limit) = curves(model_plots.threshold(Model.load("wigner", family="sech"), 5))
    assert drawn == pytest.approx(np.cumsum([1, 0, 1 / 9, 0, 1 / 25]) ** -0.5)
    assert limit[0] == pytest.approx(8**0.5 / np.pi)


def test_a_norm_past_floating_point_or_infinite():
    huge = Model("gaussian", "kin", 0, {"atoms": [[10**200]]}, subs={"sigma2": 1})
    assert curves(model_plots.norm(huge, 1))[0][1] == pytest.approx([0, 400])
    singular = Model("bernoulli", "additive", "1/2", {"atoms": [["1/2"]]})
    assert curves(model_plots.norm(singular, 4))[0][1] == pytest.approx([1, 2])
