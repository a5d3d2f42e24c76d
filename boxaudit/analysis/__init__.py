"""Size, clutter, projection, the one matcher, metrics and estimates."""
