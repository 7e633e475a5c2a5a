"""The `symnef` command group, and the exit status of whatever goes wrong."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

from symnef.cli import statuses
from symnef.runtime.discovery import listed_in
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.progress import show_bars


@contextmanager
def _exit_statuses() -> Iterator[None]:
    """click would exit with 1 on most of these, and that status means a refutation."""
    try:
        try:
            yield
            return
        finally:
            sys.stdout.flush()
    except UndecidedError as error:
        status, message = statuses.UNDECIDED, f"Undecided: {error}"
    except SymnefError as error:
        status, message = statuses.BAD_INPUT, f"Error: {error}"
    except (click.UsageError, click.exceptions.Exit):
        raise
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status, message = statuses.CLOSED_PIPE, ""
    except OSError as error:
        status, message = statuses.BAD_INPUT, f"Error: {error}"
    except MemoryError:
        status, message = statuses.UNDECIDED, "Undecided: memory ran out; ask for a smaller size"
    except KeyboardInterrupt:
        status, message = statuses.INTERRUPTED, ""
    except Exception:
        message = f"{traceback.format_exc()}This is a fault in symnef."
        status = statuses.INTERNAL_ERROR
    if message:
        with suppress(OSError):
            click.echo(message, err=True)
    raise click.exceptions.Exit(status)


class _Group(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows click would take the formula 2*x for a pattern of file names.
        return super().main(*arguments, **options, windows_expand_args=False)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _exit_statuses():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _exit_statuses():
            return super().invoke(ctx)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="symnef")
def symnef() -> None:
    """Exact algebra for the Morris class of exponential families, and low-degree testing in it.

    \b
    Exit status: 0 holds, 1 refuted, 2 bad input, 3 undecided.
    Example: symnef verify orthogonality --family sech --order 200
    """
    sys.set_int_max_str_digits(0)
    show_bars(True)


for _command in listed_in("symnef.cli.commands", "COMMANDS"):
    symnef.add_command(_command)
