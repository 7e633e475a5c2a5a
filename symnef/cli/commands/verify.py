"""`symnef verify` and `symnef claims`."""

from typing import Any

import click

from symnef.cli import options, output, reports


@click.command()
@click.argument("names", metavar="[CLAIM]...", nargs=-1)
@options.family
@options.subs
@options.order
@click.option("--as-printed", is_flag=True, help="Check each claim as the paper prints it.")
@click.option("--details", is_flag=True, help="Give each claim and family a row, with its details.")
@reports.proofs
@options.running
@output.options
def verify(
    names: tuple[str, ...],
    family_names: tuple[str, ...],
    variance: str | None,
    details: bool,
    explain: bool,
    certificate: str | None,
    destination: output.Destination,
    **settings: Any,
) -> None:
    """Check the paper's claims; all of them by default.

    \b
    Example: symnef verify orthogonality --family sech --set r=1 --set mu=0 --order 200
    """
    reports.require_own_file(certificate, destination)
    from symnef.verifier import catalogue

    families = options.families(family_names, variance)
    report = catalogue.verify(names or None, families, **settings)
    is_brief = destination.format == "text" and not details
    reports.finish(
        report, destination, (report.overview if is_brief else report.sheet)(explain), certificate
    )


@click.command()
@output.options
def claims(destination: output.Destination) -> None:
    """List the claims that `verify` checks, and their statements for `check`.

    \b
    Example: symnef claims --format markdown
    """
    from symnef.render.sheet import Cell, Column, Sheet
    from symnef.verifier.catalogue import catalogue

    entries = [
        {
            "name": claim.name,
            "aliases": claim.aliases,
            "statement": claim.statement,
            "source": claim.source,
            "assertions": list(map(str, claim.assertions)),
        }
        for claim in catalogue()
    ]
    widths = {"name": None, "aliases": 12, "statement": 52, "source": 20}
    rows: list[list[Cell]] = [
        [c.name, ", ".join(c.aliases), c.statement, c.source] for c in catalogue()
    ]
    stated = [claim for claim in catalogue() if claim.assertions]
    notes: list[Cell] = [
        "\n  ".join([f"{claim.name} is stated as", *map(str, claim.assertions)]) for claim in stated
    ]
    if destination.format in ("latex", "markdown"):
        rows = [[c.name, ", ".join(c.aliases), c.summary, c.source] for c in catalogue()]
        notes = [(f"{c.name} is stated as", *(x.displayed() for x in c.assertions)) for c in stated]
    columns = [Column(key, wrap=wrap) for key, wrap in widths.items()]
    destination.write(Sheet(columns, rows, {"claims": entries}, notes=notes))


COMMANDS = (verify, claims)
