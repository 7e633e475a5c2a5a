"""Every public name has a docstring with an example; the doctest run executes them."""

import inspect

import pytest
import sympy

import symnef
import symnef.functions
from symnef.families.natural_family import NaturalFamily

MODULES = (symnef, symnef.functions)
NAMES = {name: getattr(module, name) for module in MODULES for name in module.__all__}
MEMBERS = {
    f"{owner.__name__}.{name}": member
    for owner in (
        NaturalFamily,
        symnef.Family,
        symnef.Model,
        symnef.Report,
        type(symnef.table("c", order=1)),
    )
    for name, member in vars(owner).items()
    if not name.startswith("_") and inspect.isroutine(member) | isinstance(member, property)
}


@pytest.mark.parametrize("name", [*NAMES, *MEMBERS])
def test_has_an_example(name):
    assert ">>>" in ((NAMES | MEMBERS)[name].__doc__ or "")


def test_no_name_hides_one_of_sympy():
    assert not set(symnef.__all__) & set(sympy.__all__)
