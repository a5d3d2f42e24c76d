"""Benchmarks. `python -m benchmarks` runs the timings and writes `docs/performance.md`."""
