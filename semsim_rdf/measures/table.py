"""The table of measures. Python, SPARQL, the command line, the server and the vocabulary all read it."""

from ..kernels import combining, concept_scores
from . import formulas
from .rows import FEATURE_OPTIONS, Measure, OneWay, OnFeatures, OnInformation, OnOverlap, OnPairs, OnPaths

DEFAULT_MEASURE = "semsim"
DEFAULT_CONCEPT_MEASURE = "consim"
DEFAULT_LIST_MEASURE = "relevance"

_ROWS = (
    # De Nicola et al. 2023, doi:10.1016/j.websem.2023.100773, after Lin.
    OnInformation(
        "consim",
        "Lin's measure: the information shared, over the mean of both",
        concept_scores.LIN,
        with_itself=1.0,
    ),
    OnInformation("resnik", "The information content of the common ancestor", concept_scores.RESNIK),
    OnInformation(
        "jiang-conrath", "Falls with the information that is not shared", concept_scores.JIANG_CONRATH
    ),
    OnInformation(
        "faith",
        "The information shared, over that of the two together",
        concept_scores.FAITH,
        with_itself=1.0,
    ),
    OnPaths("path", "Falls with the length of the path", formulas.path),
    OnPaths("leacock-chodorow", "The length of the path against the depth", formulas.leacock_chodorow),
    OnPaths(
        "wu-palmer",
        "The depth of the common ancestor against the path",
        formulas.no_factors,
        kernel_case=concept_scores.WU_PALMER,
    ),
    OnPaths(
        "li",
        "Falls with the path, rises with the common ancestor's depth",
        formulas.li,
        options=("alpha", "beta"),
        with_itself=1.0,
    ),
    # De Nicola et al. 2023, doi:10.1016/j.websem.2023.100773.
    OnPairs(
        "semsim",
        "SemSim^p: the best one-to-one matching of concepts",
        combining.MATCHING,
        divisor=None,
        takes_weights=True,
    ),
    OneWay(
        "relevance",
        "How well a short list of concepts describes a resource",
        combining.RELEVANCE,
        pair_formula=concept_scores.EVIDENCE,
        reversed_formulas=(combining.REVERSED_RELEVANCE, concept_scores.EVIDENCE),
        least_ic=0.01,
    ),
    OneWay(
        "coverage",
        "How much of what the first wants the second offers",
        combining.COVERAGE,
        pair_formula=concept_scores.LIN_OR_DESCENDANT,
        reversed_formulas=(combining.REVERSED_COVERAGE, concept_scores.LIN_OR_ANCESTOR),
    ),
    OnPairs("bma", "Best-match average, of both directions", combining.BEST_MATCH, takes_weights=True),
    OnPairs("max", "The best pair of concepts", combining.MAXIMUM),
    OnPairs("avg", "The mean of all pairs of concepts", combining.AVERAGE),
    OnPairs("hausdorff", "The worst best match, of both directions", combining.WORST_BEST_MATCH),
    # doi:10.1007/978-3-540-30145-5_7
    OnPairs(
        "haase",
        "Best-match average under Li's measure",
        combining.BEST_MATCH,
        inner="li",
        options=("properties",),
        takes_weights=True,
    ),
    # doi:10.1007/978-3-662-44415-3_20
    OnPairs(
        "rezaei-franti",
        "Greedy pairing under Wu and Palmer's measure",
        combining.GREEDY,
        divisor=combining.BY_MAX,
        inner="wu-palmer",
        options=("properties",),
    ),
    # doi:10.1007/s13748-019-00180-4
    OnPairs(
        "wnsim",
        "Best matches by path, weighted by information",
        combining.WEIGHTED_BEST_MATCH,
        inner="leacock-chodorow",
        options=("properties",),
        by_ic=True,
    ),
    OnOverlap("dice", "The concepts in common, over the mean size", formulas.dice),
    OnOverlap("jaccard", "The concepts in common, over all", formulas.jaccard),
    OnOverlap("sigmoid", "Likavec's sigmoid on the concepts in common", formulas.sigmoid),
    OnOverlap("simui", "Jaccard on the concepts and their ancestors", formulas.jaccard, with_ancestors=True),
    OnOverlap(
        "simgic",
        "Jaccard on the concepts and their ancestors, weighted by information",
        formulas.jaccard,
        with_ancestors=True,
        by_ic=True,
    ),
    OnFeatures("feature-jaccard", "The features in common, over all", formulas.jaccard),
    OnFeatures("feature-dice", "The features in common, over the mean number", formulas.dice),
    OnFeatures(
        "feature-tversky",
        "Jaccard with a weight for each side",
        formulas.tversky,
        options=(*FEATURE_OPTIONS, "beta", "gamma"),
        symmetric=False,
    ),
    OnFeatures("feature-common-squared", "Jaccard with the common features squared", formulas.common_squared),
    OnFeatures("feature-squared", "Jaccard with every count squared", formulas.squared),
    OnFeatures("feature-normalized", "Jaccard on shares of the features", formulas.normalized),
    OnFeatures(
        "feature-normalized-common-squared",
        "The same, common features squared",
        formulas.normalized_common_squared,
    ),
    OnFeatures(
        "feature-sigmoid", "Saturates with common features, falls with distinct ones", formulas.sigmoid
    ),
    OnFeatures("feature-sigmoid-jaccard", "The sigmoid of Jaccard", formulas.sigmoid_jaccard),
    OnFeatures(
        "feature-semsim", "Jaccard in which related values count in part", formulas.jaccard, inner="consim"
    ),
)
MEASURES: dict[str, Measure] = {row.name: row for row in _ROWS}
CONCEPT_MEASURES = tuple(name for name, row in MEASURES.items() if row.compares == "concepts")
