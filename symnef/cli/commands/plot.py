"""`symnef plot`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from symnef.cli import options
from symnef.runtime.errors import SymnefError
from symnef.runtime.file_access import require_writable
from symnef.runtime.names import lookup

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POLYNOMIALS = ("p", "tau", "p-hat", "tau-hat")
# What each kind takes, beside -o.
_TAKES = {
    "figure-1": set(),
    "figure-2": set(),
    **{kind: {"family", "subs", "order"} for kind in _POLYNOMIALS},
    "norm": {"model", "family", "subs", "degree"},
    "threshold": {"model", "family", "subs", "degree"},
    "phase": {"model", "family", "subs", "degree", "conditions"},
    "recovery": {"subs", "runs", "seed"},
}
_KINDS = {kind: kind for kind in _TAKES} | {
    "f": "figure-1",
    "sech": "figure-2",
    "polynomials": "p-hat",
    "mmse": "recovery",
}


@click.command()
@click.argument("kind")
@click.argument("model", required=False)
@options.family
@options.subs
@click.option(
    "--order", metavar="K", type=int, help="Highest degree of a polynomial.  [default: 4]"
)
@click.option("--degree", metavar="D", type=int, help="Highest D of a model's plot.")
@options.conditions
@click.option("--runs", metavar="N", type=int, help="Matrices for each lambda.  [default: 3]")
@click.option("--seed", metavar="N", type=int, help="Of the first matrix.  [default: 0]")
@click.option("-o", "--output", "path", metavar="FILE", required=True, help=".pdf, .svg or .png.")
def plot(
    kind: str, family_names: tuple[str, ...], variance: str | None, path: str, **given: Any
) -> None:
    """Draw a picture of one KIND.

    \b
    figure-1, figure-2      the paper's: f(t; v), and the sech density
    p, tau, p-hat, tau-hat  the polynomials of --family
    norm MODEL              the squared low-degree norm against the degree
    threshold [MODEL]       the threshold against the entrywise degree;
                            by default that of wigner with sech noise
    phase MODEL             where the norm stays bounded, in two exponents
    recovery                each method's error against lambda, and the MMSE

    \b
    Example: symnef plot norm wigner --set n=1000 --set lambda=9/10 -o norm.pdf
    """
    kind = lookup("kind of plot", kind, _KINDS)
    require_writable(path)
    given["family"] = options.one_family(family_names, variance)
    given = {name: value for name, value in given.items() if value not in (None, {}, ())}
    for name in sorted(set(given) - _TAKES[kind]):
        option = {"model": "a model", "subs": "--set", "conditions": "--for"}.get(name, f"--{name}")
        raise SymnefError(f"the plot {kind} does not take {option}; leave it out")

    from symnef.experiments import figures

    figures.picture_format(path)
    figures.save(_figure(kind, given), path)


def _figure(kind: str, given: dict[str, Any]) -> Figure:
    from symnef.experiments import family_plots

    if kind in _POLYNOMIALS:
        return family_plots.polynomials(kind, **given)
    if kind.startswith("figure"):
        return family_plots.f_curves() if kind == "figure-1" else family_plots.sech_density()

    from symnef.experiments import model_plots, phase_plots
    from symnef.lowdegree.model import Model

    if kind == "recovery":
        return model_plots.recovery(**given)
    if "model" not in given:
        if kind != "threshold":
            raise SymnefError(f"name the model, as in 'symnef plot {kind} wigner'")
        given = {"model": "wigner", "family": "sech"} | given
    settings = {name: given.pop(name, None) for name in ("family", "subs")}
    draw = phase_plots.phase if kind == "phase" else getattr(model_plots, kind)
    return draw(Model.load(given.pop("model"), **settings), **given)


COMMANDS = [plot]
