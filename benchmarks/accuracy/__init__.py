"""How right the answers are: a module a subject, run as `python -m benchmarks.accuracy.NAME`."""
