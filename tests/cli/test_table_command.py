import json
import os
import re
import subprocess
import sys

import pytest

from symnef.tables.kinds import kinds


def test_json_has_the_lowest_power_first(cli):
    result = cli(
        "table",
        "P",
        "--family",
        "gaussian",
        "--set",
        "sigma2=1",
        "--set",
        "mu=0",
        "--order",
        2,
        "--format",
        "json",
    )
    assert json.loads(result.stdout)["rows"][2] == {"k": 2, "coefficients": ["-1", "0", "1"]}


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("t.tex", "% Needs"),
        ("t.JSON", "{"),
        ("t.csv", "k,"),
        ("t.md", "The sums $"),
        ("t", "The sums c"),
    ],
)
def test_the_suffix_chooses_the_format(cli, tmp_path, name, start):
    result = cli("table", "c", "--order", 2, "-o", tmp_path / name)
    assert (result.exit_code, result.stdout) == (0, "")
    assert (tmp_path / name).read_text().startswith(start)


def test_caption_and_label(cli):
    result = cli("table", "c", "--standalone", "--caption", "50%", "--label", "tab:c_1")
    assert result.stdout.startswith(r"\documentclass")
    assert r"\caption{50\%}\label{tab:c_1}" in result.stdout


def test_an_expression_may_start_with_a_minus_sign(cli):
    result = cli("table", "expansion", "-rho*y", "--family", "poisson", "--format", "json")
    assert json.loads(result.stdout)["coefficients"] == ["-mu*rho", "-rho"]


def test_degree_and_order_are_one(cli):
    outputs = {cli("table", "norm", "wigner", flag, 3).stdout for flag in ("--degree", "--order")}
    assert len(outputs) == 1
    assert outputs.pop().splitlines()[-1].startswith("3  lamda**6")


def test_csv_sends_notes_to_stderr(cli):
    result = cli("table", "p_hat", "--family", "bernoulli", "--format", "csv")
    assert len(result.stdout.splitlines()) == 3
    assert "ends at degree 1" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name a kind"),
        ("tua", "Did you mean 'tau'?"),
        ("p", "give --family"),
        ("p poisson", "a family follows --family"),
        ("p --family poisson --family sech", "one family"),
        ("p --family poisson --set mu=-1", "must lie in"),
        ("p --family poisson --set mu=y", "y is a variable"),
        ("p --family poisson --digits 5", "give mu a value"),
        ("p --family sech --order 100000", "would fit"),
        ("moments --family sech --order 100000", "would fit"),
        ("p --family sech --order -1", "whole number"),
        ("p-hat --variance mu^3", "degree 2 or less"),
        ("c --set mu=1", "nothing here uses"),
        ("c --centered", "it is for moments"),
        ("c --format pdf", "no format"),
        ("c --format csv --standalone", "is for LaTeX"),
        ("c --format latex --label a}b", "cannot use the label"),
        ("expansion --family poisson", "give the expression"),
        ("expansion y + 1 --family poisson", "in quotes"),
        ("expansion exp(y) --family poisson", "not a polynomial"),
        ("expansion y --family poisson --set y=1", "takes no value"),
        ("norm wigner --degree 2 --order 3", "use one of them"),
    ],
)
def test_bad_input_names_the_cause_and_keeps_the_file(cli, tmp_path, arguments, message):
    (path := tmp_path / "old.txt").write_text("old")
    result = cli("table", *arguments.split(), "-o", path)
    assert result.exit_code == 2
    assert message in result.stderr
    assert path.read_text() == "old"


def test_the_same_command_gives_the_same_bytes():
    command = [sys.executable, "-m", "symnef", "table", "p-hat", "--family", "morris", "--order=5"]
    outputs = {
        subprocess.check_output(
            [*command, "--standalone"], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1


def test_the_help_names_every_kind(cli):
    listed = re.search(r"KIND is (.*?)\.", " ".join(cli("table", "--help").stdout.split()))[1]
    named = {words[0]: len(words) > 1 for words in map(str.split, re.split(", | or ", listed))}
    assert named == {name: kind.argument is not None for name, kind in kinds().items()}


@pytest.mark.parametrize("name", ["paper.pdf", "sheet.XLSX"])
def test_text_never_replaces_a_file_of_another_type(cli, tmp_path, name):
    (path := tmp_path / name).write_text("old")
    result = cli("table", "c", "--standalone", "-o", path)
    assert (result.exit_code, path.read_text()) == (2, "old")
    assert "cannot be written as" in result.stderr
