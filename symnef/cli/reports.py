"""What the commands that give verdicts share."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NoReturn

import click

from symnef.cli import options
from symnef.cli.output import Destination
from symnef.runtime.file_access import require_apart

if TYPE_CHECKING:
    from symnef.render.sheet import Sheet
    from symnef.verdicts.report import Report

proofs = options.together(
    click.option("--explain", is_flag=True, help="Print the proofs."),
    click.option(
        "--certificate",
        metavar="FILE",
        callback=options.writable,
        help="Write the proofs to FILE, for symnef recheck.",
    ),
)


def require_own_file(
    certificate: str | None, destination: Destination, inputs: Iterable[str | None] = ()
) -> None:
    """Refuse a certificate that would replace an input or the report."""
    require_apart([certificate, destination.path], inputs)


def finish(
    report: Report, destination: Destination, sheet: Sheet, certificate: str | None = None
) -> NoReturn:
    """Write the report's sheet and its certificates, and exit with its status."""
    destination.write(sheet)
    if certificate is not None:
        report.save_certificates(certificate)
    raise click.exceptions.Exit(report.status)
