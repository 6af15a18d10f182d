"""The fitted weights that turn named features into odds. `benchmarks/fit.py` writes them."""

import json
import math
from importlib.resources import files

Features = dict[str, float]

WEIGHTS: dict[str, dict[str, float]] = json.loads(files(__package__).joinpath("weights.json").read_bytes())


def log_odds(model: str, features: Features) -> float:
    weights = WEIGHTS[model]
    return weights["bias"] + sum([weights[name] * value for name, value in features.items() if value])


def chance(odds: float) -> float:
    """The probability that log odds stand for."""
    return 1 / (1 + math.exp(-max(min(odds, 30), -30)))
