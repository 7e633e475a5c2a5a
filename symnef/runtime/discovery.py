"""Collecting what the modules of a package list, so that adding an entry touches one file."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any


def listed_in(package: str, name: str) -> list[Any]:
    """The entries of the list `name`, from each module of the package that has one."""
    found = iter_modules(import_module(package).__path__)
    modules = (import_module(f"{package}.{module.name}") for module in found)
    return [entry for module in modules for entry in getattr(module, name, ())]
