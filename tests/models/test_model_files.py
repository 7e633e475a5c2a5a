import json
from pathlib import Path

import pytest
from sympy import Rational, Symbol, pi, sqrt, sympify

from symnef import Model, SymnefError
from symnef.models.model_files import built_ins

SBM = built_ins()["sbm"].read_text()
LISTED = """family = "gamma"
spiking = "kin"
null_mean = [2, 1]
[prior]
atoms = [[1, 3], [2.5, "1/2"]]
weights = ["1/3", "2/3"]
[set]
alpha = 3
"""


@pytest.fixture
def saved(tmp_path):
    def save(text, **options):
        path = tmp_path / "model.toml"
        path.write_text(text, **options)
        return path

    return save


def answer(result):
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("name", built_ins())
def test_a_printed_built_in_is_the_same_model(cli, saved, name):
    assert name in cli("models").stdout
    assert Model.load(saved(cli("models", name).stdout)) == Model.load(name.upper())


def test_a_model_is_copied_to_a_file(cli, tmp_path):
    assert cli("models", "sbm", "-o", tmp_path / "mine.toml").exit_code == 0
    assert (tmp_path / "mine.toml").read_text() == SBM


def test_decimals_a_byte_order_mark_and_crlf(cli, saved):
    path = saved(LISTED, encoding="utf-8-sig", newline="\r\n")
    found = answer(cli("norm", path, "--degree", 3, "--format", "json"))
    assert found["squared_norm"] == "417713/4608"
    assert sum(map(Rational, found["by_degree"])) == Rational(417713, 4608)


def test_options_override_the_file(saved):
    assert Model.load(saved(LISTED), subs={"α": 5}).family.alpha == 5
    assert Model.load(saved(LISTED), family="poisson").family.name == "poisson"


def test_a_parameter_may_have_many_digits():
    model = Model.load("wigner", subs={"sigma2": "1e-20"})
    assert model.snr() == 10**20 * Symbol("lamda") ** 2


def test_one_name_has_one_symbol():
    n = Symbol("n", positive=True)
    prior = {"vertices": n, "arity": 2, "labels": [-1, 1], "signal": "s1 s2/sqrt(n)"}
    assert Model("gaussian", "kin", 0, prior, subs={"sigma2": 1}).free_symbols == {n}


@pytest.mark.parametrize(
    ("text", "old", "new", "message"),
    [
        (SBM, "spiking", "spikeing", "no key 'spikeing' here. Did you mean 'spiking'"),
        (SBM, "arity", "order", "prior: there is no key 'order'"),
        (SBM, 'vertices = "n"\n', "", "prior: the key 'vertices' is missing"),
        (SBM, '"kin"', '"akin"', "no spiking 'akin'"),
        (SBM, '"bernoulli"', "3", "family: "),
        (SBM, "arity = 2", "arity = 2\nweights = [0.5, 0.4]", "prior.weights: they must sum to 1"),
        (SBM, "arity = 2", "arity = 2\nweights = [2, -1]", "prior.weights: entry 2 is -1"),
        (SBM, "arity = 2", "arity = 2\nweights = [1]", "prior.weights: expected 2 values"),
        (SBM, "arity = 2", "arity = 2\ncounts = [1, 2]", "prior.counts: they must sum to n"),
        (
            SBM,
            "arity = 2",
            'arity = 2\ncounts = [0.5, "n - 1/2"]',
            "prior.counts: expected a whole",
        ),
        (SBM, "arity = 2", "arity = 2\ncounts = []\nweights = []", "not both"),
        (SBM, "arity = 2", "arity = true", "prior.arity: "),
        (SBM, "arity = 2", "arity = 1", "prior.signal: there is no s2"),
        (SBM, "delta(s1, s2)", "s1", "prior.signal: it must be symmetric"),
        (SBM, "delta(s1, s2)", "1/(s1 - s2)", "prior.signal: at the labels (1, 1)"),
        (SBM, "delta(s1, s2)", "9^9^(9 s1 s2)", "too large"),
        (SBM, "k = 2", "k = 10000000000", "prior.labels: too many"),
        (SBM, "k = 2", "k = 2\nkk = 3", "set: the model does not use the name 'kk'"),
        (SBM, "k = 2", "k = 2\nn = 4\na = 5\nb = 1", "prior.signal: at the labels (2, 2)"),
        (SBM, "k = 2", "k = 2\nn = 4\na = 5\nb = 3", "null_mean: the mean"),
        (SBM, "k = 2", "k = 1/2", "go in straight quotes"),
        (LISTED, "[2, 1]", "[2, 1, 1]", "null_mean: expected one value, or one for each of 2"),
        (LISTED, "[1, 3]", "[1]", "atom 2 has length 2"),
        (LISTED, "[1, 3]", "[1, -3]", "prior.atoms, atom 1: the mean"),
        (LISTED, "[1, 3]", "[1, nan]", "not a finite number"),
        (LISTED, "[1, 3]", '[1, "__import__(1)"]', "atom 1, entry 2"),
        (LISTED, "[1, 3]", "1", "atom 1: expected a list"),
    ],
)
def test_a_bad_file_exits_2_and_names_the_place(cli, saved, text, old, new, message):
    assert old in text
    result = cli("norm", saved(text.replace(old, new)), "--degree", 1)
    assert result.exit_code == 2
    assert "model.toml" in result.stderr and message in result.stderr


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("norm wignr", 2, "Did you mean 'wigner'"),
        ("norm missing.toml", 2, "cannot read"),
        ("norm wigner", 2, "depends on n"),
        ("norm wigner --degree 2 --set size=1", 2, "nothing here uses"),
        ("norm wigner --degree 2 --coordinate-degree 2", 2, "not both"),
        ("norm wigner --degree 2 --digits 5", 2, "lamda, n"),
        ("norm wigner --degree 2 --limit --set n=9", 2, "leave n unset"),
        ("norm wigner --degree 2 --family sech --bounds", 2, "Theorem 2.3 needs kin"),
        ("norm wigner --degree 2 --variance mu^3 --set mu=1", 2, "degree 2 or less"),
        ("threshold clique", 3, "no finite limit"),
        ("threshold tensor-pca", 3, "arity is 3"),
        ("threshold sparse-pca --set rho=n^(-3/4)", 3, "no finite limit"),
    ],
)
def test_refusals(cli, command, status, message):
    result = cli(*command.split())
    assert result.exit_code == status and message in result.stderr


def test_json_reads_back(cli):
    def values(command):
        return answer(cli(*command.split(), "--format", "json"))

    lamda, n = Symbol("lamda"), Symbol("n")
    found = values("threshold wigner --family sech")
    assert sympify(found["snr"]) == pi**2 * lamda**2 / 8
    assert sympify(found["solutions"]) == [2 * sqrt(2) / pi]
    found = values("norm clique --degree 1 --limit --bounds --set size=n^(3/4)")
    assert (
        found["by_degree"] == ["1", "oo"] and found["squared_norm"] == found["upper_bound"] == "oo"
    )
    assert sympify(found["leading_terms"]) == [1, n / 2]
    found = values("norm clique --bounds --digits 4 --set n=5 --set size=3")
    assert (found["lower_bound"], found["squared_norm"]) == ("1.900", "2.300")
    assert "by_degree" not in found
    assert sympify(values("norm wigner --limit")["squared_norm"]).subs(lamda, 0) == 1


def test_a_failed_run_leaves_the_output(cli, saved):
    path = Path(saved("kept"))
    assert cli("norm", "wigner", "-o", path).exit_code == 2
    assert path.read_text() == "kept"


def test_bad_indices_of_components():
    model = Model.load("wigner", subs={"n": 3})
    for index in ([1, 1], {(1, 1): 1}, {(1, 4): 1}, {(1, 2): 1, (2, 1): 1}, {(1, 2): -1}):
        with pytest.raises(SymnefError):
            model.component(index)
