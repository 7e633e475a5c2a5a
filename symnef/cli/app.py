"""The `symnef` command group, and the exit status of whatever goes wrong."""

import os
import sys
import traceback
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from symnef.cli import commands
from symnef.runtime.errors import SymnefError, UndecidedError
from symnef.runtime.progress import show_bars

BAD_INPUT, UNDECIDED, INTERNAL_ERROR, INTERRUPTED, CLOSED_PIPE = 2, 3, 70, 130, 141


class _Group(click.Group):
    """click would exit with 1 on most of these, and that status means a refutation."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except UndecidedError as error:
            status, message = UNDECIDED, f"Undecided: {error}"
        except SymnefError as error:
            status, message = BAD_INPUT, f"Error: {error}"
        except click.ClickException as error:
            error.exit_code = BAD_INPUT
            raise
        except click.exceptions.Exit:
            raise
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            status, message = CLOSED_PIPE, ""
        except OSError as error:
            status, message = BAD_INPUT, f"Error: {error}"
        except MemoryError:
            status, message = UNDECIDED, "Undecided: memory ran out; ask for a smaller size"
        except (KeyboardInterrupt, click.Abort):
            status, message = INTERRUPTED, ""
        except Exception:
            status, message = INTERNAL_ERROR, f"{traceback.format_exc()}This is a fault in symnef."
        if message:
            click.echo(message, err=True)
        raise click.exceptions.Exit(status)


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


for _module in iter_modules(commands.__path__):
    for _command in import_module(f"{commands.__name__}.{_module.name}").COMMANDS:
        symnef.add_command(_command)
