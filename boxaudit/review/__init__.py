"""The log of decisions, and the state that it yields."""
