"""The types of the arguments by which a caller names a family and gives symbols their values."""

from collections.abc import Mapping, Sequence

from sympy import Symbol

from symnef.families.family import Family
from symnef.language.settings import Setting

FamilyChoice = Family | Setting | str
FamilyChoices = FamilyChoice | Sequence[FamilyChoice]
# A value is a number, a sympy expression or text, and is checked when it is read.
Subs = Mapping[str, object] | Mapping[Symbol, object] | Mapping[str | Symbol, object]
