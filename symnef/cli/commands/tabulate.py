"""`symnef table`."""

import click
from click.core import ParameterSource

from symnef.cli import options, output
from symnef.runtime.errors import SymnefError


@click.command(cls=options.TakesFormulas)
@click.argument("words", metavar="KIND [EXPR|MODEL]", nargs=-1)
@options.family
@options.subs
@options.order
@click.option("--degree", metavar="D", type=int, help="The same as --order.")
@click.option("--centered", is_flag=True, help="In powers of y - mu; for moments, central ones.")
@click.option("--short", is_flag=True, help="For p and tau: with coefficients in V, V' and v2.")
@click.option("--bounds", "--bound", is_flag=True, help="For c: beside its bounds.")
@options.digits
@output.options
@click.pass_context
def table(
    context: click.Context,
    words: tuple[str, ...],
    family_names: tuple[str, ...],
    variance: str | None,
    order: int,
    degree: int | None,
    subs: dict[str, str],
    destination: output.Destination,
    **chosen: object,
) -> None:
    """Write a table as text, LaTeX, Markdown, CSV or JSON.

    KIND is p, tau, p-hat, tau-hat, c, moments, families, expansion EXPR or norm MODEL.

    \b
    Examples:
      symnef table tau --family sech --set r=1 --set mu=0 --order 8
      symnef table p --family gamma --centered -o laguerre.tex --label tab:p
      symnef table expansion "p(2, y)*p(3, y)" --family poisson
      symnef table norm wigner --degree 4
    """
    if degree is not None:
        if context.get_parameter_source("order") is not ParameterSource.DEFAULT and order != degree:
            raise SymnefError("--order and --degree both give the highest degree; use one of them")
        order = degree

    from symnef.tables import kinds

    if not words:
        listed = (f"\n  {kind.name:10} {kind.summary}" for kind in kinds.kinds().values())
        raise SymnefError(f"name a kind of table:{''.join(listed)}")
    kind, arguments = kinds.find_kind(words[0]), list(words[1:])
    if kind.argument and arguments:
        chosen[kind.argument] = arguments.pop(0)
    if arguments:
        advice = "put an expression in quotes" if kind.argument else "a family follows --family"
        raise SymnefError(f"the table {kind.name} does not take '{arguments[0]}'; {advice}")
    family = options.families(family_names, variance)
    destination.write(kinds.table(kind.name, family, order=order, subs=subs, **chosen).sheet)


COMMANDS = [table]
