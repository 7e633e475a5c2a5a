"""Every example in the README and the docs is run.

A `pycon` block is a doctest. In a `console` block each `$ symnef` line must give the lines below
it, and the status of a closing `# exit N`, or 0. A block with `title="NAME"` is saved as that file.
"""

import doctest
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(cli, text):
    for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
        line, _, wanted = example.replace("\\\n    ", "").partition("\n")
        program, *arguments = shlex.split(line, comments=True)
        assert program == "symnef", f"cannot run: {line}"
        status = re.search(r"# exit (\d+)$", line)
        result = cli(*arguments)
        assert result.exit_code == (int(status[1]) if status else 0), f"{line}\n{result.output}"
        if wanted.strip():
            matches = doctest.OutputChecker().check_output(wanted, result.output, FLAGS)
            assert matches, f"{line}\n{result.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, title, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "console":
            run_console(cli, text)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, namespace, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            namespace = test.globs
        else:
            assert language != "python", "an example that no test runs: make it a pycon block"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`.*?`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_a_wrong_example_fails(cli):
    with pytest.raises(AssertionError):
        run_console(cli, "$ symnef --help\nsomething else\n")
