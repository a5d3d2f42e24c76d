"""The learner behind the review queue: clues about each detection, and a model of them."""
