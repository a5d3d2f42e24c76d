"""The report: one HTML file that works offline and prints. Each section has a module."""
