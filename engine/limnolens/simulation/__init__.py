"""Rendered photos of known water, for the demo, the tests and the benchmarks."""
