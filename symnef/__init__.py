"""Exact computer algebra for the Morris class of exponential families.

The public names are imported on first use, so that `symnef --help` does not wait for sympy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symnef.checker.check_api import check
    from symnef.checker.value_api import exact_value, recurrence
    from symnef.families.basic import (
        Binomial,
        Gamma,
        Gaussian,
        HyperbolicSecant,
        NegativeBinomial,
        Poisson,
    )
    from symnef.families.family import Family
    from symnef.families.general import NEF, Morris
    from symnef.lowdegree.model import Model
    from symnef.runtime.errors import SymnefError, UndecidedError
    from symnef.tables.kinds import table
    from symnef.verdicts.rechecking import recheck
    from symnef.verdicts.report import Report
    from symnef.verifier.catalogue import verify

_HOMES = {
    "families.basic": "Binomial Gamma Gaussian HyperbolicSecant NegativeBinomial Poisson",
    "families.family": "Family",
    "families.general": "NEF Morris",
    "lowdegree.model": "Model",
    "runtime.errors": "SymnefError UndecidedError",
    "tables.kinds": "table",
    "verifier.catalogue": "verify",
    "checker.check_api": "check",
    "checker.value_api": "exact_value recurrence",
    "verdicts.rechecking": "recheck",
    "verdicts.report": "Report",
}

__all__ = [
    "NEF",
    "Binomial",
    "Family",
    "Gamma",
    "Gaussian",
    "HyperbolicSecant",
    "Model",
    "Morris",
    "NegativeBinomial",
    "Poisson",
    "Report",
    "SymnefError",
    "UndecidedError",
    "check",
    "exact_value",
    "recheck",
    "recurrence",
    "table",
    "verify",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"symnef.{module}"), name)
    if name == "functions":
        return import_module("symnef.functions")
    raise AttributeError(f"module 'symnef' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "functions"]
