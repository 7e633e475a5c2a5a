"""What only a real process shows: signals, pipes, ulimits and imports."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and limits")

SYMNEF = [sys.executable, str(Path(__file__).parents[2] / "cli.py")]
LONG = ["verify", "addition", "--order", "120"]


def start(*arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*SYMNEF, *arguments], **streams, **options)


def working_descendants(process, count=1):
    """The processes under the command, once they are computing."""
    while True:
        assert process.poll() is None
        children = psutil.Process(process.pid).children(recursive=True)
        if len(children) >= count and sum(child.cpu_times().user for child in children) > 1:
            return children
        time.sleep(0.05)


def test_ctrl_c_exits_with_130_and_keeps_the_old_file(tmp_path):
    path = tmp_path / "report.txt"
    path.write_text("old")
    process = start(*LONG, "--jobs", "2", "-o", path, start_new_session=True)
    working_descendants(process, 3)
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate(), process.returncode) == (("", ""), 130)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_killed_command_leaves_no_worker():
    process = start(*LONG, "--jobs", "2")
    working_descendants(process, 3)
    process.kill()
    assert process.communicate(timeout=60) == ("", "")  # the pipes close with their last holder


def test_an_abort_is_undecided():
    process = start(*LONG)
    working_descendants(process)[0].kill()
    assert "lack of memory" in process.communicate()[1]
    assert process.returncode == 3


def test_a_closed_pipe_is_quiet():
    process = start("table", "tau", "--family", "sech", "--order", "40")
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 141)


def test_work_past_a_ulimit_is_refused():
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))

    law = ["--family", "sech", "--set", "r=1", "--set", "mu=0"]
    process = start("verify", "addition", *law, "--order", "4000", preexec_fn=limit)
    assert "would fit" in process.communicate()[1]
    assert process.returncode == 2


@pytest.mark.parametrize("arguments", ["verify nosuch", "--nosuch"])
def test_an_unwritable_stderr_is_no_refutation(arguments):
    with open("/dev/full", "w") as full:
        assert subprocess.run([*SYMNEF, *arguments.split()], stderr=full).returncode == 2


def test_a_refutation_exits_with_1():
    process = start("verify", "f-series", "--as-printed")
    assert "refuted" in process.communicate()[0]
    assert process.returncode == 1


def test_help_imports_no_mathematics():
    process = start("--help", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    usage, imports = process.communicate()
    assert "verify" in usage
    assert "click" in imports
    assert not any(name in imports for name in ("sympy", "flint", "numpy", "lark", "mpmath"))


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_redirected_stream_is_added_to(tmp_path, stream):
    (log := tmp_path / "log").write_text("old\n")
    with log.open("a") as file:
        subprocess.run(
            [*SYMNEF, "table", "c", "--order", "1", "-o", f"/dev/{stream}"], **{stream: file}
        )
    assert log.read_text().startswith("old\n") and "c(k" in log.read_text()


def test_a_sample_on_stdout_is_only_the_matrix():
    line = "sample wigner --null --set n=3 --seed 1 -o /dev/stdout"
    matrix, summary = start(*line.split()).communicate()
    assert len([float(x) for x in matrix.split()]) == 9 and "seed = 1" in summary
