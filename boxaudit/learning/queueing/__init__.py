"""The review queue, and what rests on it: the spot check, expected errors and new scores."""
