"""`symnef recheck`."""

import click

from symnef.cli import output, reports


@click.command()
@click.argument("path", metavar="FILE")
@output.options
def recheck(path: str, destination: output.Destination) -> None:
    """Check a file of certificates, by the kernel alone.

    \b
    Example: symnef check "sum(j, j, 0, n) = n(n+1)/2" --certificate proofs.json
    Example: symnef recheck proofs.json
    """
    from symnef.verdicts import rechecking

    reports.finish(report := rechecking.recheck(path), destination, report.sheet())


COMMANDS = (recheck,)
