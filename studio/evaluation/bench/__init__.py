"""Benchmark suites: the papers' tables, real channels, false matches and speed. See docs/benchmarks.md."""
