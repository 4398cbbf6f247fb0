"""Read stored weights back, and check that they fit the taxonomy."""

from decimal import Decimal, InvalidOperation
from functools import cache
from typing import NamedTuple

import numpy as np

from ..core.taxonomy import Taxonomy
from ..errors import WeightsError
from ..kernels.compiling import Array
from ..measures.weightings import WEIGHTINGS, Weights, with_unused
from ..rdf.names import Names
from ..rdf.namespaces import PROV, ROOT, SEMSIM
from ..rdf.stored import FORMAT_VERSION, LEFT_OUT, Row, is_ours, weight_properties, weighting_node
from ..rdf.terms import is_literal, literal, split_literal
from ..rdf.triples import Mask, Triples

_AGAIN = (
    "Run annotate again with the sources and the reading options that you use now, "
    "or set them aside with stored_weights=False (--no-stored-weights)."
)


class StoredWeights(NamedTuple):
    weights: Weights
    # The fingerprint of the annotations, where it was recorded.
    counted_on: str | None


def has_weights(names: Names, weighting: str) -> bool:
    return bool(names.triples.used_as_predicate[names.triples.find(*weight_properties(weighting))].any())


def recorded_terms(triples: Triples, weightings: list[str]) -> tuple[Mask, Mask]:
    """The terms that have one of these weights, and the classes that were left out when they were counted."""
    weighted, _ = triples.pairs(*(iri for it in weightings for iri in weight_properties(it)))
    nodes, classes = triples.pairs(LEFT_OUT)
    is_recorded = np.isin(nodes, triples.find(*map(weighting_node, weightings)))
    return triples.mask(weighted), triples.mask(classes[is_recorded])


def _with_slack(term: str) -> tuple[float, float]:
    """A number, and how far rounding may have moved it. What is no number gives -1."""
    try:
        number = Decimal(split_literal(term).text if is_literal(term) else "NaN")
        return float(number), min(0.5 * 10.0 ** min(int(number.as_tuple().exponent), 0), 0.005)
    except (InvalidOperation, ValueError):
        return -1.0, 0.0


class WeightsReader:
    def __init__(self, names: Names, taxonomy: Taxonomy, weighting: str) -> None:
        self.names, self.triples, self.taxonomy, self.weighting = names, names.triples, taxonomy, weighting
        self.node = weighting_node(weighting)

    def read(self) -> StoredWeights:
        for version in self.recorded("formatVersion"):
            if version not in map(str, range(1, FORMAT_VERSION + 1)):
                raise WeightsError(
                    f"The stored weights are in format {version}, and this version of semsim-rdf reads "
                    f"formats up to {FORMAT_VERSION}. Upgrade semsim-rdf."
                )
        weight_property, ic_property = weight_properties(self.weighting)
        (weight, weight_slack), (ic, ic_slack) = self._column(weight_property), self._column(ic_property)
        if self.taxonomy.iris[0] == ROOT and np.isnan(weight[0]) and np.isnan(ic[0]):
            ic[0] = 0.0
        self._refuse(np.isnan(weight) & np.isnan(ic), "has no weight")
        if self.recorded("taxonomyFingerprint") - {self.taxonomy.fingerprint}:
            raise self._error(f"they were computed on another taxonomy{self._stranger(ic_property)}")
        self._refuse(weight > 1 + 1e-9, "has a weight above 1")
        slack = weight * (1e-5 + ic_slack) + weight_slack + 1e-15
        self._refuse(
            (weight > 0) & (abs(np.exp(-ic) - weight) > slack), "has a weight and an IC that disagree"
        )
        total = self._total(weight)
        self._refuse((weight == 0) & (ic < np.log(total) - 1e-9), "has weight 0 and the IC of a used concept")
        unused = np.isnan(ic) & (weight == 0)
        self._refuse(unused[:1], "has weight 0, so that nothing is used")
        with np.errstate(divide="ignore"):
            ic = np.where(np.isnan(ic), np.log(1 / np.minimum(weight, 1)), ic)
        hierarchy = self.taxonomy.hierarchy
        rising = hierarchy.pass_down(ic, True, 0.0)
        self._refuse(rising > ic + 1e-6, "has a lower IC than a concept above it")
        ic = with_unused(hierarchy, rising, unused, total)
        return StoredWeights(
            Weights(ic, np.exp(-ic)), min(self.recorded("annotationFingerprint"), default=None)
        )

    def rows(self) -> list[Row]:
        """The triples of these weights as they stand, with their node and the program that it names."""
        triples = self.triples
        nodes = triples.mask(triples.find(self.node))
        makers, programs = triples.pairs(PROV + "wasAttributedTo")
        nodes[programs[nodes[makers]]] = True
        properties = triples.mask(triples.find(*weight_properties(self.weighting)))
        some = triples.where(
            nodes[triples.subjects] | properties[triples.predicates] & triples.named[triples.subjects]
        )
        rows = zip(*map(triples.texts, (some.subjects, some.predicates, some.objects)), strict=True)
        return sorted({(s, p, o) for s, p, o in rows if is_ours(s, p, o)})

    def _total(self, weight: Array) -> float:
        """The number of resources or annotations; where it is not recorded, the lightest concept was used once."""
        recorded = self.count(WEIGHTINGS[self.weighting].share_of or "")
        return recorded or 1 / weight[weight > 0].min(initial=1.0)

    def share(self) -> float:
        """The share of these weights in the default weighting. Weights that the user supplied have it all."""
        try:
            share = float(min(self.recorded("afShare"), default=1))
        except ValueError:
            share = -1
        if not 0 <= share <= 1:
            raise self._error("their afShare is no number from 0 to 1")
        return share

    def count(self, name: str) -> int | None:
        return max((int(count) for count in self.recorded(name) if count.isdecimal()), default=None)

    def recorded(self, name: str) -> set[str]:
        """What the method's `semsim:Weighting` nodes say."""
        nodes, methods = self.triples.pairs(SEMSIM + "method")
        subjects, values = self.triples.pairs(SEMSIM + name)
        ours = nodes[np.isin(methods, self.triples.find(literal(self.weighting)))]
        return {split_literal(value).text for value in self.triples.texts(values[np.isin(subjects, ours)])}

    def _column(self, predicate: str) -> tuple[Array, Array]:
        """Each concept's value or NaN, and how far rounding may have moved it."""
        values, slacks = np.full(len(self.taxonomy), np.nan), np.zeros(len(self.taxonomy))
        # Many concepts have the same weight.
        parsed = cache(_with_slack)
        for iri, term in zip(*map(self.triples.texts, self.triples.pairs(predicate)), strict=True):
            if (concept := self.taxonomy.index.get(iri)) is None:
                continue
            (value, slack), earlier = parsed(term), values[concept]
            if not 0 <= value < np.inf:
                raise self._error(f"{self.names.show(iri)} has {term}, which is no number from 0 upwards")
            if abs(value - earlier) > 1e-6 * value:
                raise self._error(f"{self.names.show(iri)} has two values, {earlier} and {value}")
            if np.isnan(earlier) or (slack, value) < (slacks[concept], earlier):
                values[concept], slacks[concept] = value, slack
        return values, slacks

    def _stranger(self, predicate: str) -> str:
        strangers = set(self.triples.texts(self.triples.pairs(predicate)[0])) - self.taxonomy.index.keys()
        if strangers:
            return f", which had {self.names.show(min(strangers))}"
        recorded = min(self.recorded("taxonomyFingerprint") - {self.taxonomy.fingerprint})
        return f", with other edges (fingerprint {recorded[:12]}, here {self.taxonomy.fingerprint[:12]})"

    def _refuse(self, concepts: Array, fault: str) -> None:
        if concepts.any():
            raise self._error(f"{self.names.show(self.taxonomy.iris[concepts.argmax()])} {fault}")

    def _error(self, cause: str) -> WeightsError:
        return WeightsError(
            f"The stored {self.weighting.upper()} weights do not fit the taxonomy: {cause}. {_AGAIN}"
        )
