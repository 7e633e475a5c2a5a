"""`symnef mmse`."""

import click

from symnef.cli import options, output
from symnef.runtime.errors import SymnefError


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("signal", metavar="[LAMBDA]", required=False)
@options.digits
@click.option(
    "--series", metavar="K", type=int, help="Expand q* in eps = lambda^2 - 1, up to eps^K."
)
@output.options
def mmse(
    signal: str | None, digits: int | None, series: int | None, destination: output.Destination
) -> None:
    """The overlap q* and the least error 1 - q*^2 of Z2 synchronization.

    \b
    Example: symnef mmse 3/2 --digits 25
             symnef mmse --series 4
    """
    if signal is None and (series is None or digits is not None):
        raise SymnefError("give a value of lambda, as in 'symnef mmse 3/2', or --series K alone")
    if signal is not None and signal.startswith("--"):
        raise click.NoSuchOption(signal)

    from sympy import Add, Order, Symbol

    from symnef.evaluation.formulas import Formula
    from symnef.lowdegree import mmse as optimum
    from symnef.render.cell_math import Digits, Math, Respelled
    from symnef.render.sheet import Sheet

    q, values, payload, notes = Math("q", "q_*"), [], {}, []
    if signal is not None:
        found = optimum.mmse(Formula(signal).at({}), digits or optimum.DEFAULT_DIGITS)
        payload |= {"q": Digits(found.q), "mmse": Digits(found.mmse)}
        values += [(q, payload["q"]), (Math("mmse", r"\mathrm{MMSE}"), payload["mmse"])]
    if series is not None:
        eps, coefficients = Symbol("eps"), optimum.overlap_series(series)
        total = Add(*(c * eps**k for k, c in enumerate(coefficients)))
        payload |= {"series": total, "coefficients": coefficients}
        values.append((q, Respelled(total + Order(eps ** (series + 1), eps), eps, "varepsilon")))
        meaning = Math("eps = lambda^2 - 1", r"\varepsilon = \lambda^2 - 1")
        notes.append(("The series is asymptotic, as ", meaning, " falls to 0."))
    destination.write(Sheet.of_values(values, payload, notes=notes))


COMMANDS = [mmse]
