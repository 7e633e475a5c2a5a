import os
import sys
from types import SimpleNamespace

import click.core
import pytest

from symnef.cli.app import symnef


def test_a_formula_is_no_pattern_of_file_names(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "2024.tex").touch()
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["symnef", "eval", "2*x"])
    with pytest.raises(SystemExit, match="0"):
        symnef(prog_name="symnef")
    assert "2*x" in capsys.readouterr().out
