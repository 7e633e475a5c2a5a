"""`symnef sample`, `symnef detect` and `symnef recover`."""

import json
import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, redirect_stdout
from dataclasses import asdict

import click

from symnef.cli import options, output
from symnef.render.formats import FORMATS, choose_format
from symnef.runtime.errors import SymnefError
from symnef.runtime.file_access import own_descriptor, require_apart, require_writable

Fact = str | bool | int | float

summary_format = click.option(
    "--format", metavar="|".join(FORMATS), help="Of the summary that is printed; by default text."
)


@click.command()
@click.argument("model")
@options.family
@options.subs
@click.option("--null", is_flag=True, help="Draw from the null law.")
@click.option("--seed", metavar="N", type=int, help="By default a fresh one, which is printed.")
@click.option(
    "-o",
    "--output",
    "paths",
    metavar="FILE",
    required=True,
    multiple=True,
    help="For the sample; once for each matrix or vector of the model.",
)
@click.option(
    "--labels",
    metavar="FILE",
    multiple=True,
    help="For the planted labels, or the atom; once for each kind of vertex.",
)
@summary_format
def sample(
    model: str,
    family_names: tuple[str, ...],
    variance: str | None,
    subs: dict[str, str],
    null: bool,
    seed: int | None,
    paths: tuple[str, ...],
    labels: tuple[str, ...],
    format: str | None,
) -> None:
    """Draw from MODEL, or from 'mixed', into a .npy, .mtx, .csv, .tsv or .txt file.

    \b
    Example: symnef sample wigner --set n=1000 --set lambda=3/2 --seed 1 -o y.npy
    """
    if null and labels:
        raise SymnefError("the null law has no planted labels; leave out --labels or --null")
    destination = output.Destination(choose_format(format))
    _require_outputs([*paths, *labels], inputs=[model])

    from symnef.experiments import files, sampling

    family = options.one_family(family_names, variance)
    drawn = sampling.sample(model, family=family, subs=subs, null=null, seed=seed)
    shapes = " and ".join(" x ".join(map(str, Y.shape)) for Y in drawn.arrays)
    if len(paths) != len(drawn.arrays):
        raise SymnefError(f"give -o once for each array of {model}, in order: they are {shapes}")
    if labels and len(labels) != (kinds := len(drawn.all_labels)):
        raise SymnefError(
            f"give --labels once for each kind of vertex, in order: there are {kinds}"
        )
    arrays = [*drawn.arrays, *drawn.all_labels]
    files.write_arrays(dict(zip([*paths, *labels], arrays, strict=False)))
    facts: dict[str, Fact] = {"planted": not null, "noise": drawn.noise}
    if len(drawn.arrays) == 1 and len(set(drawn.observed.shape)) == 1:
        facts["n"] = len(drawn.observed)
    else:
        facts["shape"] = shapes
    with _apart_from(*paths, *labels):
        _report(destination, facts | {"seed": drawn.seed})


@click.command()
@click.argument("file")
@click.option("--test", metavar="pca|tpca|explore", default="pca", show_default=True)
@options.subs
@output.options
def detect(file: str, test: str, subs: dict[str, str], destination: output.Destination) -> None:
    """Test the matrix in FILE for a spike of strength lambda.

    pca suits any light-tailed noise of variance 1, and tpca the sech law. explore is tpca after a
    look at the noise.

    \b
    Example: symnef detect y.npy --test tpca --set lambda=1.1
    """
    from symnef.experiments import detection, files, numbers

    if (lamda := numbers.read_numbers(subs, ["lamda"]).get("lamda")) is None:
        raise SymnefError("the test's threshold depends on lambda; give it, as in --set lambda=1.5")
    facts = asdict(detection.detect(files.read_matrix(file), test, lamda))
    _report(destination, facts)


@click.command()
@click.argument("file")
@click.option("--method", metavar="amp|tap|mean-field|pca", default="tap", show_default=True)
@options.subs
@click.option("-o", "--output", "path", metavar="FILE", help="Write the estimate m to FILE.")
@click.option("--labels", metavar="FILE", help="Report the error against these two classes.")
@click.option("--max-steps", metavar="N", type=int, help="Give up after N steps.  [default: 2000]")
@summary_format
def recover(
    file: str,
    method: str,
    subs: dict[str, str],
    path: str | None,
    labels: str | None,
    max_steps: int | None,
    format: str | None,
) -> None:
    """Estimate the signs planted in the matrix in FILE, at any scale.

    lambda is estimated from the spectrum unless it is set. With no signal above the threshold, or
    no convergence, the status is 3 and nothing is written.

    \b
    Example: symnef recover y.npy --method tap -o m.npy
    """
    destination = output.Destination(choose_format(format))
    _require_outputs([path], inputs=[file, labels])

    from symnef.experiments import files, numbers, recovery

    lamda = numbers.read_numbers(subs, ["lamda"]).get("lamda")
    Y = files.read_matrix(file)
    truth = None if labels is None else files.read_labels(labels, Y)
    steps = recovery.MAX_STEPS if max_steps is None else max_steps
    found = recovery.recover(Y, method, lamda, max_steps=steps)
    facts = {"method": found.method, "lambda": found.lamda, "steps": found.steps, "Q": found.Q}
    if truth is not None:
        facts["error"] = recovery.matrix_error(found.m, truth)
    if path is not None:
        files.write_arrays({path: found.m})
    with _apart_from(path):
        _report(destination, facts | {"note": found.note})


def _require_outputs(paths: list[str | None], inputs: list[str | None]) -> None:
    from symnef.experiments.files import require_format

    for path in paths:
        if path is not None:
            require_writable(path)
            require_format(path)
    require_apart(paths, inputs)


def _apart_from(*paths: str | None) -> AbstractContextManager[object]:
    """The summary goes to stderr where it would spoil an array that is written to stdout."""
    is_taken = any(path is not None and own_descriptor(path) == 1 for path in paths)
    return redirect_stdout(sys.stderr if is_taken else sys.stdout)


def _report(destination: output.Destination, facts: Mapping[str, Fact]) -> None:
    facts = {name: value for name, value in facts.items() if value != ""}
    shown = [(name, _shown(value)) for name, value in facts.items()]
    # The writers import sympy, which would take as long as the experiment.
    if destination.path is None and not any(destination.options.values()):
        if destination.format == "json":
            return click.echo(json.dumps(facts, indent=2))
        if destination.format == "text":
            return click.echo("\n".join(f"{name} = {value}" for name, value in shown))
    from symnef.render.sheet import Sheet

    return destination.write(Sheet.of_values(shown, facts))


def _shown(value: Fact) -> Fact:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return float(f"{value:.7g}") if isinstance(value, float) else value


COMMANDS = [sample, detect, recover]
