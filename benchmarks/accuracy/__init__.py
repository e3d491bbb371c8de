"""How right the answers are: a module a subject, each run as `python -m benchmarks.accuracy.NAME`."""
