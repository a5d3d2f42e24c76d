"""Charts as plain Plotly dictionaries. They draw results and compute nothing."""
