"""Turn the evidence on two terms into a score, by the logistic models that scripts/train_terms.py has fitted."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from .encoder import Encoder, unit

DEFAULT_WEIGHTS = Path(__file__).with_name("default_weights.json")

Values = NDArray[np.float64]
# For each kind of evidence, its value for each pair.
Evidence = dict[str, Values]


@cache
def shipped() -> dict[str, Any]:
    return json.loads(DEFAULT_WEIGHTS.read_bytes())


def weigh(evidence: Evidence, weights: Mapping[str, float]) -> Values:
    total = sum(weight * evidence[name] for name, weight in weights.items() if name != "intercept")
    scores = expit(total + weights["intercept"])
    # The same name is enough where no definition can speak against it.
    scores = np.where(evidence["same_name"] * evidence["undefined"], (1 + scores) / 2, scores)
    return np.where(evidence["identical"], 1, scores)


def cosine_levels(encoder: Encoder, paraphrases: Sequence[Sequence[str]]) -> tuple[float, float]:
    """The mean cosine of unrelated definitions, and that of two definitions of one concept."""
    first, second = (unit(np.array(encoder.embed(it))[:, 0]) for it in zip(*paraphrases, strict=True))
    cosines, same = first @ second.T, np.eye(len(first), dtype=bool)
    return float(cosines[~same].mean()), float(cosines[same].mean())


def cosine_scale(encoder: Encoder) -> tuple[float, float]:
    """The offset and slope that bring an encoder's cosines into the range that the weights were fitted to."""
    fitted = shipped()
    if encoder.fingerprint == fitted["encoder_fingerprint"]:
        return 0, 1
    (low, high), (own_low, own_high) = fitted["cosine_levels"], cosine_levels(encoder, fitted["paraphrases"])
    slope = (high - low) / max(own_high - own_low, 0.01)
    return low - slope * own_low, slope
