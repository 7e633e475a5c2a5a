"""`symnef check`, `symnef eval` and `symnef recurrence`."""

import os.path
from pathlib import Path
from typing import Any

import click

from symnef.cli import options, output, reports
from symnef.runtime.errors import SymnefError

_model = click.option(
    "--model", metavar="MODEL", help="Add norm(D) and part(d) of a built-in model or a TOML file."
)
_define = click.option(
    "--define",
    metavar="DEFINITION",
    multiple=True,
    help="Add a function, such as 'g(x) = x^2', or a sequence by a linear recurrence. Repeatable.",
)


@click.command(cls=options.TakesFormulas)
@click.argument("statements", metavar="[STATEMENT]...", nargs=-1)
@click.option(
    "--file",
    "files",
    metavar="FILE",
    multiple=True,
    help="Check each line of FILE, or each display of a .tex file under '% symnef'. Repeatable.",
)
@click.option("--all", "every", is_flag=True, help="Try every display of a .tex file.")
@options.family
@options.subs
@options.order
@_model
@_define
@reports.proofs
@options.running
@output.options
def check(
    statements: tuple[str, ...],
    files: tuple[str, ...],
    every: bool,
    family_names: tuple[str, ...],
    variance: str | None,
    explain: bool,
    certificate: str | None,
    destination: output.Destination,
    **settings: Any,
) -> None:
    """Prove or refute your own identities and inequalities.

    \b
    Example: symnef check "E[p(k, y), x] = a_hat(k)*(x - mu)^k" --explain
    Example: symnef check "c(k, l) <= (2 log(e k))^(l-1)/k for k >= 1, l >= 1" --order 40
    Example: symnef check --file paper.tex --all
    """
    if not statements and not files:
        raise SymnefError('give a statement in quotes, such as "E[y] = mu", or --file FILE')
    if "=" in statements:
        raise SymnefError('put each whole statement in quotes, such as "E[y] = mu"')
    for text in statements:
        if not set(text) & set("=<>≤≥⩽⩾") and os.path.isfile(text):
            raise SymnefError(f"{text} is a file; write --file {text}")
    reports.require_own_file(certificate, destination, [*files, settings["model"]])
    from symnef.checker import check_api
    from symnef.language.statement_files import Draft

    given = check_api.with_drafts([*map(str.strip, statements), *map(Path, files)], every)
    read = [path for item in given if isinstance(item, Draft) for path in item.paths]
    reports.require_own_file(certificate, destination, read)
    report = check_api.check(given, options.families(family_names, variance), **settings)
    reports.finish(report, destination, report.sheet(explain), certificate)


@click.command("eval", cls=options.TakesFormulas)
@click.argument("expression", metavar="EXPR")
@options.family
@options.subs
@_model
@_define
@options.digits
@reports.proofs
@output.options
def evaluate(
    expression: str,
    family_names: tuple[str, ...],
    variance: str | None,
    digits: int | None,
    explain: bool,
    certificate: str | None,
    destination: output.Destination,
    **settings: Any,
) -> None:
    """Print the exact value of an expression; with a free index, a proved closed form.

    \b
    Example: symnef eval "E[y^3]" --family poisson
    Example: symnef eval "sum(binomial(n, j)^2, j, 0, n)" --explain
    Example: symnef eval "c(30, 4)*log(2)" --digits 20
    """
    reports.require_own_file(certificate, destination, [settings["model"]])
    from symnef.checker.value_api import evaluated
    from symnef.exact.digits import digits_of
    from symnef.render.cell_math import Digits
    from symnef.verdicts.proved_forms import NoClosedForm

    try:
        found = evaluated(
            expression.strip(), options.one_family(family_names, variance), **settings
        )
    except NoClosedForm as error:
        if error.recurrence is not None and destination.format == "json":
            destination.write(error.recurrence.sheet(explain))
        raise
    decimal = None if digits is None else Digits(digits_of(found.value, digits))
    if certificate is not None and not found.certificates:
        raise SymnefError("the value needed no proof, so it has no certificate; leave that out")
    destination.write(found.sheet(decimal, explain))
    if certificate is not None:
        found.save_certificates(certificate)


@click.command(cls=options.TakesFormulas)
@click.argument("expression", metavar="EXPR")
@click.option("--in", "index", metavar="INDEX", help="The index, if there is more than one.")
@options.family
@options.subs
@_define
@reports.proofs
@output.options
def recurrence(
    expression: str,
    index: str | None,
    family_names: tuple[str, ...],
    variance: str | None,
    explain: bool,
    certificate: str | None,
    destination: output.Destination,
    **settings: Any,
) -> None:
    """Find and prove a linear recurrence, with its initial values.

    \b
    Example: symnef recurrence "sum(binomial(n, j)^2*binomial(n+j, j)^2, j, 0, n)" --in n
    Example: symnef recurrence "E[y^k]" --family gaussian
    """
    reports.require_own_file(certificate, destination)
    from symnef.checker import value_api

    family = options.one_family(family_names, variance)
    found = value_api.recurrence(expression.strip(), index, family, **settings)
    destination.write(found.sheet(explain))
    if certificate is not None:
        found.save_certificates(certificate)


COMMANDS = (check, evaluate, recurrence)
