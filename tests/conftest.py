import gc
import os

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from symnef.cli.app import symnef

# The tests run side by side, and BLAS's own threads would only wait for each other.
for library in ("OPENBLAS", "MKL", "OMP"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
gc.set_threshold(100_000)  # as the command does

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def cli():
    """Runs a command in this process: `cli("verify", "--order", "3")` gives click's result."""
    return lambda *arguments: CliRunner().invoke(symnef, [str(a) for a in arguments])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where everything is installed, as in CI, a skipped test is a failure."""
    report = yield
    if report.skipped and os.environ.get("SYMNEF_FAIL_ON_SKIP"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report
