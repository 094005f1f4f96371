"""Strikes and their appeals."""

from chirrup.model.strikes import Strike
from chirrup.store.table import Table

STRIKES = Table("strikes", Strike)
