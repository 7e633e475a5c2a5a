"""The kernel is small, and stands alone."""

import ast
import sys
from pathlib import Path

import symnef.kernel

SOURCES = [path.read_text() for path in Path(symnef.kernel.__file__).parent.rglob("*.py")]


def test_it_imports_only_the_standard_library_and_flint():
    nodes = [node for source in SOURCES for node in ast.walk(ast.parse(source))]
    names = {x.name for node in nodes if isinstance(node, ast.Import) for x in node.names}
    names |= {"." * x.level + (x.module or "") for x in nodes if isinstance(x, ast.ImportFrom)}
    outside = {name.split(".")[0] for name in names if not f"{name}.".startswith("symnef.kernel.")}
    assert outside - sys.stdlib_module_names == {"flint"}
    assert "importlib" not in outside
    assert {"__import__", "eval", "exec"}.isdisjoint(x.id for x in nodes if isinstance(x, ast.Name))


def test_it_has_at_most_2000_lines():
    assert 0 < sum(len(source.splitlines()) for source in SOURCES) <= 2000
