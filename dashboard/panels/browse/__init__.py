"""The panels of the Browse page."""
