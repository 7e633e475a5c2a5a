"""How a workload is described and measured.

A module in `benchmarks/workloads/` lists its workloads in `WORKLOADS`:

    def taus() -> Callable[[], Any]:
        from symnef import HyperbolicSecant            # imports and inputs are not timed
        return lambda: HyperbolicSecant(1).tau_polys(1000, y, 0)

    WORKLOADS = [
        Workload(
            "tau_polys, sech, K = 1000",
            Call(taus, digest=lambda polys: polys[-1].eval(2) % 1000003),
            Gp("translation_table(1000)", digest="subst(result[#result], y, 2) % 1000003"),
            target=2,
        ),
        Workload("symnef verify", Command("verify"), within=2),
    ]

Each side runs in a process of its own, and its best time counts. Where both sides have a digest,
the two must print alike.
"""

import gc
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

ROOT = Path(__file__).parent.parent
REPEATS = 3
# A run that takes this long is not repeated.
LONG_SECONDS = 10


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float
    digest: str | None = None


def _run(arguments: list[str], folder: Path, text: str = "") -> tuple[str, float, float]:
    """The output, wall time and peak resident MiB of a process and its children."""
    with tempfile.TemporaryFile("w+") as given, tempfile.TemporaryFile("w+") as output:
        given.write(text)
        given.seek(0)
        start = time.perf_counter()
        process = subprocess.Popen(arguments, stdin=given, stdout=output, cwd=folder)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(f"{shlex.join(arguments)} ended with status {process.returncode}")
        output.seek(0)
        unit = 2**20 if sys.platform == "darwin" else 2**10
        return output.read(), seconds, usage.ru_maxrss / unit


def _best(once: Callable[[], Measurement]) -> Measurement:
    runs = [once()]
    while len(runs) < REPEATS and runs[-1].seconds < LONG_SECONDS:
        runs.append(once())
    return min(runs, key=lambda run: run.seconds)


@dataclass(frozen=True)
class Call:
    """Python, timed in its process with cold caches. `prepare()` returns the job to time."""

    prepare: Callable[[], Callable[[], Any]]
    digest: Callable[[Any], Any] | None = None
    label: str = "symnef"

    def measure(self, name: str, side: str) -> Measurement:
        output, _, megabytes = _run([sys.executable, "-m", "benchmarks.harness", name, side], ROOT)
        seconds, digest = json.loads(output.splitlines()[-1])
        return Measurement(seconds, megabytes, digest)

    def once(self) -> Measurement:
        _clear_caches()
        job = self.prepare()
        start = time.perf_counter()
        result = job()
        seconds = time.perf_counter() - start
        return Measurement(seconds, 0, self.digest and str(self.digest(result)))


@dataclass(frozen=True)
class Command:
    """A whole `symnef` command, which must exit with 0. `prepare(folder)` writes its inputs."""

    arguments: str
    prepare: Callable[[Path], Any] | None = None
    digest: Callable[[str], Any] | None = None
    label: str = "symnef"

    def measure(self, name: str, side: str) -> Measurement:
        with tempfile.TemporaryDirectory() as folder:
            if self.prepare:
                # A child's peak memory starts from its parent's, so this process stays small.
                _run([sys.executable, "-m", "benchmarks.harness", name, side, folder], ROOT)
            return _best(lambda: self.once(Path(folder)))

    def once(self, folder: Path) -> Measurement:
        arguments = [sys.executable, "-m", "symnef", *shlex.split(self.arguments)]
        output, seconds, megabytes = _run(arguments, folder)
        return Measurement(seconds, megabytes, self.digest and str(self.digest(output)))


@dataclass(frozen=True)
class Gp:
    """A PARI/GP expression, timed in its process. `digest` is an expression in `result`.

    Every `.gp` file under `benchmarks/` is read first, `peer.gp` before the others.
    """

    job: str
    digest: str | None = "result"
    label: str = "PARI/GP"

    def measure(self, name: str, side: str) -> Measurement:
        folder = ROOT / "benchmarks"
        files = [folder / "peer.gp", *sorted(folder.glob("workloads/*.gp"))]
        # GP's clock counts milliseconds, so a quick job is timed in a batch. Storing a result
        # copies it, so that is not timed.
        script = f"""
            default(parisizemax, 2^34)
            default(parisize, 2^31)
            {"; ".join(f'read("{file}")' for file in files)};
            timed(n) = my(t = getwalltime()); for(i = 1, n, {self.job}); \
                (getwalltime() - t) / (1000. * n);
            best = timed(1); batch = if(best < 0.05, 20, 1);
            if(best < {LONG_SECONDS}, best = vecmin(vector({REPEATS}, i, timed(batch))));
            result = {self.job}; printf("%.6f\\n", best); print({self.digest or 0});
        """
        output, _, megabytes = _run(["gp", "-q", "-f", "-D", "debugmem=0"], ROOT, script)
        seconds, digest = output.splitlines()[-2:]
        return Measurement(float(seconds), megabytes, self.digest and digest)


@dataclass(frozen=True)
class Maxima:
    """A Maxima expression, timed in its process. `digest` is an expression in `result`."""

    job: str
    digest: str
    package: str
    label: str = "Maxima"

    def measure(self, name: str, side: str) -> Measurement:
        script = f"""
            display2d: false$ linel: 10000$ load({self.package})$
            t: elapsed_real_time()$ result: {self.job}$
            print(elapsed_real_time() - t)$ print({self.digest})$
        """

        def once() -> Measurement:
            output, _, megabytes = _run(["maxima", "--very-quiet"], ROOT, script)
            seconds, digest = output.split()[-2:]
            return Measurement(float(seconds), megabytes, digest)

        return _best(once)


Side = Call | Command | Gp | Maxima


@dataclass(frozen=True)
class Workload:
    """A job, perhaps a peer that does the same, and its goals.

    `target` is a least speed ratio, `within` is in seconds and `megabytes` in MiB. A `long`
    workload runs only when it is asked for.
    """

    name: str
    ours: Side
    peer: Side | None = None
    target: float | None = None
    within: float | None = None
    megabytes: float | None = None
    long: bool = False


def workloads() -> dict[str, list[Workload]]:
    """The workloads of each module."""
    modules = iter_modules([str(ROOT / "benchmarks" / "workloads")])
    return {m.name: import_module(f"benchmarks.workloads.{m.name}").WORKLOADS for m in modules}


def _clear_caches() -> None:
    for name, module in list(sys.modules.items()):
        if name.startswith("symnef"):
            for value in vars(module).values():
                if callable(getattr(value, "cache_clear", None)):
                    value.cache_clear()
    if cache := sys.modules.get("sympy.core.cache"):
        cache.clear_cache()
    gc.collect()


def _child(name: str, side: str, folder: str | None = None) -> None:
    found = next(w for group in workloads().values() for w in group if w.name == name)
    if folder:
        getattr(found, side).prepare(Path(folder))
    else:
        best = _best(getattr(found, side).once)
        print(json.dumps([best.seconds, best.digest]))


if __name__ == "__main__":
    _child(*sys.argv[1:])
