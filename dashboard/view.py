"""What a person is looking at. It lives in the URL, so a copied link opens the same view."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from boxaudit.review.filter import Filter

FILTER = ("score", "label", "owner", "verdict", "concept")
"""The parameters of the shared filter, which are kept from page to page."""


@dataclass(frozen=True)
class View:
    """The URL's parameters. Anybody can type them, so a malformed one reads as its default."""

    parameters: Mapping[str, Any]

    def get(self, name: str, default: str = "") -> str:
        return str(self.parameters.get(name) or default)

    def choice(self, name: str, options: Collection[str]) -> str:
        """One of the options: the first, unless the URL names another."""
        return self.get(name) if self.get(name) in options else next(iter(options))

    def number(self, name: str, default: float = 0) -> float:
        try:
            value = float(self.get(name))
        except ValueError:
            return default
        return value if math.isfinite(value) else default

    def whole(self, name: str, default: int = 0, low: int = 0, high: int = 2**53) -> int:
        return min(max(int(self.number(name, default)), low), high)

    def numbers(self, name: str) -> list[float]:
        """A list with commas between, such as a lasso's corners or some ids."""
        try:
            return [n for part in self.get(name).split(",") if math.isfinite(n := float(part))]
        except ValueError:
            return []

    @property
    def filter(self) -> Filter:
        names = {name: self.get(name) or None for name in FILTER if name != "score"}
        return Filter(score=self.number("score"), **names)


def query(page: str | None = None, /, **changes: object) -> str:
    """Where a link or a mark leads: these parameters changed, and None removes one.

    Given a `page` ("" is the first), it goes there with only the filter and these parameters.
    """
    values = {name: "" if value is None else value for name, value in changes.items()}
    return f"{'' if page is None else f'./{page}'}?{urlencode(values, quote_via=quote, safe=',/')}"
