"""Measurements of accuracy and speed, and the fit of the verdict weights. Run each with `python -m benchmarks.NAME`."""
