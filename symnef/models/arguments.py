"""The types of the arguments by which a caller names a family and gives symbols their values."""

from collections.abc import Sequence

from symnef.families.family import Family
from symnef.language.settings import Setting, Subs

__all__ = ["FamilyChoice", "FamilyChoices", "Subs"]

FamilyChoice = Family | Setting | str
FamilyChoices = FamilyChoice | Sequence[FamilyChoice]
