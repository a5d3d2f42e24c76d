"""A data set and its evaluation in brief: as JSON for programs, and as text for people."""

from dashboard.summary.document import as_json
from dashboard.summary.text import as_text

__all__ = ["as_json", "as_text"]
