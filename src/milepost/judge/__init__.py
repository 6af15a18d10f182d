"""Doubtful verdicts -> a model's verdicts."""
