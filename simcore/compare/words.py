"""The earlier names of two formatting functions, which search still imports."""

from simcore.compare.formatting import format_value as shown
from simcore.compare.formatting import pluralize as counted

__all__ = ["counted", "shown"]
