"""The options that mean the same in every command. Nothing here imports sympy until it is used."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from symnef.runtime.errors import SymnefError
from symnef.runtime.file_access import require_writable
from symnef.runtime.limits import MAX_DIGITS, whole_number

if TYPE_CHECKING:
    from symnef.models.arguments import FamilyChoice

Command = Callable[..., None]
Decorator = Callable[[Command], Command]


class TakesFormulas(click.Command):
    """A command whose arguments may start with a minus sign."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = [p for p in self.get_params(ctx) if isinstance(p, click.Option)]
        names = {name for option in known for name in option.opts}
        with_value = {name for option in known if not option.is_flag for name in option.opts}
        marked = []
        for before, argument in zip(["", *args], args, strict=False):
            is_long = re.fullmatch(r"--[\w-]*(=.*)?", argument, re.DOTALL)
            is_option = argument in names or is_long or before in with_value
            # click takes nothing for an option that starts with a space.
            marked.append(f" {argument}" if argument[:1] == "-" and not is_option else argument)
        return super().parse_args(ctx, marked)


def together(*decorators: Decorator) -> Decorator:
    """One decorator that applies several, listed in this order in the help."""

    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _assignments(
    _ctx: click.Context, _option: click.Parameter, given: Sequence[str]
) -> dict[str, str]:
    values: dict[str, str] = {}
    for text in given:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value):
            raise SymnefError(f"--set takes NAME=VALUE, such as mu=1/2, but got '{text}'")
        if values.setdefault(name, value) != value:
            raise SymnefError(f"{name} is set twice, to {values[name]} and to {value}")
    return values


def _whole(**bounds: int) -> Callable[[click.Context, click.Parameter, int | None], int | None]:
    def check(_ctx: click.Context, option: click.Parameter, value: int | None) -> int | None:
        return value if value is None else whole_number(value, option.opts[0], **bounds)

    return check


def writable(_ctx: click.Context, _option: click.Parameter, path: str | None) -> str | None:
    if path in (None, "-"):
        return None
    require_writable(path)
    return path


family = together(
    click.option(
        "--family",
        "family_names",
        metavar="NAME",
        multiple=True,
        help="gaussian, poisson, gamma, binomial, negative-binomial, sech, morris, bernoulli, "
        "geometric, exponential or chi-squared.",
    ),
    click.option("--variance", metavar="EXPR", help="The family with this V, a polynomial in mu."),
)
subs = click.option(
    "--set",
    "subs",
    metavar="NAME=VALUE",
    multiple=True,
    callback=_assignments,
    help="Give a symbol a value; whatever is not set stays symbolic. Repeatable.",
)
conditions = click.option(
    "--for",
    "conditions",
    metavar="CONDITIONS",
    multiple=True,
    help='The range of the exponents, such as "0 < a < b, b < 1". Repeatable.',
)
order = click.option(
    "--order", metavar="K", default=12, show_default=True, callback=_whole(), help="Highest index."
)
digits = click.option(
    "--digits",
    metavar="N",
    type=int,
    callback=_whole(least=1, most=MAX_DIGITS),
    help="Print a decimal whose N significant digits are certified.",
)
output = click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=writable,
    help="Write to FILE, which a failed run leaves as it was.",
)
running = together(
    click.option("--jobs", metavar="N", default=1, help="Spread the checks over N processes."),
    click.option(
        "--timeout",
        metavar="SECONDS",
        type=float,
        help="End the run after this long; unfinished checks are undecided.",
    ),
)


def families(names: Sequence[str], variance: str | None) -> list[FamilyChoice] | None:
    """The `family` argument of the library for `--family` and `--variance`."""
    from symnef.evaluation.selection import variance_setting

    return [*names, *([] if variance is None else [variance_setting(variance)])] or None


def one_family(names: Sequence[str], variance: str | None) -> FamilyChoice | None:
    """The same, for a command that takes at most one family."""
    chosen = families(names, variance) or [None]
    if len(chosen) > 1:
        raise SymnefError("this command takes one family; give one --family or --variance")
    return chosen[0]
