"""The probability that two definitions mean the same: XGBoost's trees, and the file that holds them."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import OptionError, SemsimError, needs_extra
from ..read.documents import Document
from ..support.drafts import replacing
from ..support.progress import Progress, quietly
from .encoder import Encoder, chosen_encoder
from .pair_features import FEATURES, Table, features

with needs_extra("text"):
    import xgboost

# Raise this whenever a feature changes its meaning.
FORMAT_VERSION = 1
DEFAULT_CLASSIFIER = Path(__file__).with_name("default_classifier.json")
# The paper's trees, 800 of depth 15, overfit a few thousand pairs.
SETTINGS = {"rounds": 250, "max_depth": 3, "eta": 0.03, "min_child_weight": 5}
_SAMPLING = {"subsample": 0.8, "colsample_bytree": 0.4, "max_bin": 64, "seed": 0}
CONTRADICTION_FACTOR = 0.25
_ATTRIBUTE = "semsim_rdf"
_COSINE, _IDENTICAL, _CONTRADICTORY = map(FEATURES.index, ("cosine", "identical", "contradictory"))

File = str | os.PathLike[str]
Probabilities = NDArray[np.float64]


class Trees:
    """The cosine distance alone ranks pairs well. So we fit a logistic curve to it, and the trees correct that."""

    def __init__(self, booster: xgboost.Booster, curve: Sequence[float]) -> None:
        self.booster, self.curve = booster, curve
        self.is_shipped = booster.attr("credit") is not None
        self._columns = [FEATURES.index(name) for name in booster.feature_names or ()]

    @classmethod
    def fit(
        cls, table: Table, same: NDArray[np.bool_], names: list[str], settings: Mapping[str, Any] = SETTINGS
    ) -> "Trees":
        curve = logistic_curve(table, same) if "cosine" in names else [0.0, 0.0]
        data = xgboost.DMatrix(
            table[:, list(map(FEATURES.index, names))],
            same,
            base_margin=curve[0] + curve[1] * table[:, _COSINE],
            feature_names=names,
            nthread=1,
        )
        parameters = {"objective": "binary:logistic", "nthread": 1, **_SAMPLING, **settings}
        rounds = parameters.pop("rounds")
        return cls(xgboost.train(parameters, data, rounds), curve)

    def predict(self, table: Table) -> Probabilities:
        start = self.curve[0] + self.curve[1] * table[:, _COSINE]
        scores = self.booster.inplace_predict(table[:, self._columns], base_margin=start).astype(float)
        # Training data has too few contradictory or identical pairs, so fixed rules handle them.
        if _CONTRADICTORY in self._columns:
            scores[table[:, _CONTRADICTORY] > 0] *= CONTRADICTION_FACTOR
        scores[table[:, _IDENTICAL] > 0] = 1.0
        return scores


def logistic_curve(table: Table, same: NDArray[np.bool_]) -> list[float]:
    """Fit the intercept and slope by Newton's method. A slight ridge keeps them finite on separable data."""
    inputs: NDArray[np.float64] = np.column_stack((np.ones(len(same)), table[:, _COSINE]))
    ridge, curve = 0.01, np.zeros(2)
    for _ in range(30):
        expected = 1 / (1 + np.exp(-inputs @ curve))
        curvature = inputs.T * (expected * (1 - expected)) @ inputs + ridge * np.eye(2)
        curve += np.linalg.solve(curvature, inputs.T @ (same - expected) - ridge * curve)
    return curve.round(6).tolist()


class Classifier:
    """Gives the probability that two definitions mean the same. Get one from `Classifier.load` or from `train`.

    >>> from semsim_rdf.definitions import Classifier
    >>> classifier = Classifier.load()
    >>> classifier.score("a lasting rise in prices", "a sustained increase in the price level") > 0.5
    True
    """

    def __init__(self, trees: Trees, encoder: Encoder) -> None:
        self.trees, self.encoder = trees, encoder

    @classmethod
    def load(cls, file: File | None = None, encoder: File | None = None) -> "Classifier":
        """Read a classifier, and open its sentence encoder. An encoder is downloaded on its first use.

        Args:
            file: A file that `save` wrote. The default is SEMSIM_RDF_CLASSIFIER, or else the one in the package.
            encoder: A folder, or a name on Hugging Face. The default is SEMSIM_RDF_ENCODER, or else the name
                that the file records. It must be the encoder that the classifier was trained with.

        >>> from semsim_rdf.definitions import Classifier
        >>> Classifier.load().score("A road vehicle.", "a road vehicle")
        1.0
        """
        document = Document.at(file or os.environ.get("SEMSIM_RDF_CLASSIFIER") or DEFAULT_CLASSIFIER)
        with document.open() as opened:
            content = opened.read()
        try:
            about = json.loads(json.loads(content)["learner"]["attributes"][_ATTRIBUTE])
            if about["format"] != FORMAT_VERSION:
                raise document.error(
                    f"it is a classifier in format {about['format']}, and this version of semsim-rdf reads "
                    f"format {FORMAT_VERSION}. Train it again"
                )
            intercept, slope = map(float, about["curve"])
            trees = Trees(xgboost.Booster({"nthread": 1}, model_file=bytearray(content)), [intercept, slope])
            name, fingerprint = str(about["encoder"]), about["encoder_fingerprint"]
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise document.error("it is not a classifier that `definitions train` has saved") from error
        chosen = chosen_encoder(encoder, name)
        if chosen.fingerprint != fingerprint:
            raise SemsimError(
                f"The classifier was trained with the encoder {name} ({fingerprint}), and its scores mean "
                f"nothing with {chosen.name} ({chosen.fingerprint}). Use that encoder, or train a classifier "
                "for this one with `definitions train`."
            )
        return cls(trees, chosen)

    def save(self, file: File) -> None:
        """Write the classifier to a file, for `load` and `--classifier`.

        Args:
            file: Its path. The format is XGBoost's JSON, whatever the name.

        >>> from semsim_rdf.definitions import Classifier
        >>> Classifier.load().save("copy.json")
        >>> Classifier.load("copy.json").score("a road vehicle", "a sweet fruit") < 0.5
        True
        """
        about = {
            "format": FORMAT_VERSION,
            "encoder": self.encoder.name,
            "encoder_fingerprint": self.encoder.fingerprint,
            "curve": self.trees.curve,
        }
        self.trees.booster.set_attr(**{_ATTRIBUTE: json.dumps(about)})
        with replacing(file) as draft:
            draft.write_bytes(self.trees.booster.save_raw("json"))

    def score(self, a: str, b: str) -> float:
        """The probability that two texts define the same concept.

        Args:
            a, b: The definitions, in either order.

        >>> from semsim_rdf.definitions import Classifier
        >>> Classifier.load().score("increased zinc in the blood", "decreased zinc in the blood") < 0.5
        True
        """
        return float(self.scores([(a, b)])[0])

    def scores(
        self, pairs: Iterable[tuple[str, str]], *, cache: bool = False, progress: Progress = quietly
    ) -> Probabilities:
        """The probability for each of many pairs, as an array. This is quicker than `score` in a loop.

        Args:
            pairs: Pairs of definitions.
            cache: Keep the embeddings on disk, for the next run.
            progress: Is called with the steps of the work, their number and a description, and returns the steps.

        >>> from semsim_rdf.definitions import Classifier
        >>> pairs = [("a kind of pear", "some sort of pear"), ("a kind of pear", "a stringed instrument")]
        >>> (Classifier.load().scores(pairs) > 0.5).tolist()
        [True, False]
        """
        checked = [(as_definition(a), as_definition(b)) for a, b in pairs]
        return (
            self.trees.predict(features(self.encoder, checked, cache, progress)) if checked else np.empty(0)
        )


def as_definition(text: object) -> str:
    if not isinstance(text, str) or not text.strip():
        raise OptionError(f"A definition must be a text that is not empty, not {text!r}.")
    return " ".join(text.encode(errors="replace").decode().split())
