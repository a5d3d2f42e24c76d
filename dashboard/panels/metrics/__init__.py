"""The panels of the Metrics page, and what their numbers and marks open."""

FILTERS = ("score", "label", "owner", "concept")
"""Verdicts are left out: the detector is measured on all that it found."""
