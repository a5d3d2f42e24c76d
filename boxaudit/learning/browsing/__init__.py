"""Browsing by example: a tree for each kind of feature, and the covers found in them."""
