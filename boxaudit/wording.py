"""Numbers in sentences."""

import math
from typing import SupportsIndex


def count(n: SupportsIndex, noun: str, plural: str | None = None) -> str:
    """`count(1200, "box")` is "1,200 boxes"."""
    many = plural or noun + ("es" if noun.endswith(("x", "s", "ch")) else "s")
    return f"{n:,} {noun if n == 1 else many}"


def percent(share: float, digits: int = 0) -> str:
    """A share as a percentage, or a dash where it is undefined."""
    return "–" if math.isnan(share) else f"{share:.{digits}%}"
