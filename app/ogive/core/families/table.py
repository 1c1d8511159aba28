"""The one table of families."""

from typing import Literal

from ogive.core.families.base import Family
from ogive.core.families.normal import Lognormal, Normal

FamilyName = Literal["normal", "lognormal"]

_ALL: list[type[Family]] = [Normal, Lognormal]

FAMILIES = {family.name: family for family in _ALL}
