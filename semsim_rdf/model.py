"""The Python interface. The command line and the server call it too."""

# This keeps `Terms` from being spelt out in what `help()` shows.
from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import IO, TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray
from rdflib import Graph, URIRef

from .analysis import report
from .errors import OptionError
from .extract.extraction import Extraction
from .measures.keywords import ScoringOptions, scoring, suggesting_options
from .measures.table import DEFAULT_CONCEPT_MEASURE
from .rdf.namespaces import ROOT
from .rdf.terms import Term, Terms
from .search.arguments import text_of
from .search.choosing import chosen, chosen_for_search, neighbors, similar
from .search.comparer import Candidates, Comparer, Hit, MatrixRows
from .search.kinds import OfConcepts
from .search.lookup import Lookup
from .search.single_scores import SingleScores
from .search.starting import started
from .support.progress import Progress, quietly

if TYPE_CHECKING:
    import pyoxigraph
    from matplotlib.figure import Figure

    from .analysis.cohesion import Cohesion
    from .analysis.evaluate import Agreement
    from .analysis.explain import Explanation
    from .analysis.validation import Validation
    from .sparql.oxigraph.engine import Engine
    from .sparql.oxigraph.results import Answer
    from .write.annotating import Summary


@suggesting_options
def load(
    *sources: str | os.PathLike[str] | Graph | Mapping[Any, Any] | Any,
    annotation_property: Terms | None = None,
    hierarchy_property: Terms | None = None,
    root: Term | None = None,
    columns: Mapping[str, Any] | None = None,
    evidence: str | Iterable[str] | None = None,
    exclude_evidence: str | Iterable[str] | None = None,
    graphs: Terms | None = None,
    language: str = "en",
    prefixes: Mapping[str, str] | None = None,
    base: str | None = None,
    reason: bool = False,
    stored_weights: bool = True,
    ignore_missing_imports: bool = False,
    allow_network: bool = False,
    cache: bool = True,
) -> Model:
    """Read a taxonomy, annotations and instances. Later edits to a source do not reach the model.

    Args:
        sources: Paths, URLs of SPARQL endpoints, rdflib graphs and datasets, pyoxigraph stores, owlready2
            ontologies and worlds, pandas and Polars frames, or mappings from resources to their concepts.
        annotation_property: The properties from resources to concepts, if not those that are found.
        hierarchy_property: The relations that lead upwards beside `rdfs:subClassOf` and SKOS, in place of those
            of the vocabularies that we know. "^name" is one that leads downwards, and [] is none.
        root: Keep only this concept's branch, or this SKOS scheme. In GO, it may be "BP", "MF" or "CC".
        columns: The columns of a table, by header or by number from 1, as in {"resource": "paper", "concept": 3}.
        evidence: Keep only the rows of GAF and GPAD files with these evidence codes.
        exclude_evidence: Leave out the rows with these.
        graphs: Read only these named graphs.
        language: The language of labels.
        prefixes: Further prefixes for CURIEs.
        base: The base of relative IRIs, and of the IRIs that a table's ids get.
        reason: Classify with a reasoner first. This needs Java.
        stored_weights: Use the weights that the sources hold.
        ignore_missing_imports: Go on without the imports that cannot be found.
        allow_network: Fetch imports and JSON-LD contexts.
        cache: Keep what was read from large files, for the next run.

    >>> import semsim_rdf
    >>> semsim_rdf.load("ontologies/people.ttl")
    <Model of 5 concepts and 4 annotated resources>
    """
    options = {name: value for name, value in locals().items() if name != "sources"}
    return Model(started(sources, options))


def attach(graph: Graph, model: Model | None) -> None:
    """Make the SPARQL functions use a model when a graph is queried.

    Args:
        graph: An rdflib graph or dataset.
        model: A model from `load`. None makes the functions read the graph again.

    >>> import rdflib, semsim_rdf
    >>> graph = rdflib.Graph()
    >>> semsim_rdf.attach(graph, semsim_rdf.load("ontologies/people.ttl"))
    >>> query = 'SELECT (<https://w3id.org/semsim-rdf#weight>("Worker") AS ?weight) {}'
    >>> [row.weight.value for row in graph.query(query)]
    [0.75]
    """
    from .sparql.rdflib.graphs import attach_extraction

    if not isinstance(graph, Graph) or not isinstance(model, Model | None):
        raise OptionError("attach takes an rdflib graph or dataset, and then a model that load() gave.")
    attach_extraction(graph, None if model is None else model.extraction)


class Model:
    """A taxonomy with its annotated resources, as `load` gives it.

    A term is an IRI, a CURIE or a label, given as a string, an rdflib `URIRef`, a pyoxigraph `NamedNode` or an
    owlready2 entity. Where a resource can stand, so can a concept or a list of concepts. Every call that scores
    takes the options that `ScoringOptions` describes. A model may be shared between threads, and pickled.

    >>> import semsim_rdf
    >>> model = semsim_rdf.load("ontologies/recipes.ttl")
    >>> "Pad thai" in model
    True
    >>> model.similar("Spaghetti carbonara")[0].label
    'Cacio e pepe'
    """

    def __init__(self, extraction: Extraction) -> None:
        if not isinstance(extraction, Extraction):
            raise OptionError("A Model is not made directly. Read your sources with semsim_rdf.load(...).")
        self.extraction = extraction
        self._names, self._lookup = extraction.names, Lookup(extraction)
        self._single = SingleScores(extraction)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.extraction,)

    def __repr__(self) -> str:
        resources = len(self.extraction.corpus.resources)
        return f"<Model of {len(self.concepts):,} concepts and {resources:,} annotated resources>"

    def __contains__(self, term: Term) -> bool:
        """Whether the sources have anything by this name."""
        return bool(self._names.matches(text_of(term), self.extraction.triples.named))

    # What was read

    @cached_property
    def concepts(self) -> Sequence[URIRef]:
        """One IRI for each concept, in sorted order.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").concepts[0]
        rdflib.term.URIRef('http://example.org/people/Employee')
        """
        iris = self.extraction.corpus.taxonomy.iris if self.extraction.has_taxonomy else ()
        return tuple(map(URIRef, sorted(iris)))

    @cached_property
    def resources(self) -> Sequence[URIRef]:
        """The resources that have an annotation, in sorted order.

        >>> import semsim_rdf
        >>> len(semsim_rdf.load("ontologies/people.ttl").resources)
        4
        """
        if self.extraction.annotations_failed:
            raise self.extraction.missing_annotations()
        return tuple(map(URIRef, self.extraction.corpus.resources))

    def annotations(self, resource: Term) -> list[URIRef]:
        """The concepts that a resource is annotated with, in sorted order.

        Args:
            resource: Its IRI, CURIE or label.

        >>> import semsim_rdf
        >>> model = semsim_rdf.load("ontologies/people.ttl")
        >>> [model.label(concept) for concept in model.annotations("r1")]
        ['Student', 'Worker']
        """
        return self._sorted(chosen(self.extraction, {}).operand(text_of(resource)))

    def parents(self, concept: Term) -> list[URIRef]:
        """The concepts directly above a concept, in sorted order.

        Args:
            concept: Its IRI, CURIE or label.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").parents("Employee")
        [rdflib.term.URIRef('http://example.org/people/Worker')]
        """
        return self._sorted(self.extraction.corpus.taxonomy.hierarchy.parents[self._concept(concept)])

    def children(self, concept: Term) -> list[URIRef]:
        """The concepts directly under a concept, in sorted order.

        Args:
            concept: Its IRI, CURIE or label.

        >>> import semsim_rdf
        >>> model = semsim_rdf.load("ontologies/people.ttl")
        >>> [model.label(child) for child in model.children("Worker")]
        ['Employee', 'Freelance']
        """
        return self._sorted(self.extraction.corpus.taxonomy.hierarchy.children[self._concept(concept)])

    def ancestors(self, concept: Term) -> list[URIRef]:
        """All the concepts above a concept, nearest first. The concept itself is not among them.

        Args:
            concept: Its IRI, CURIE or label.

        >>> import semsim_rdf
        >>> model = semsim_rdf.load("ontologies/people.ttl")
        >>> [model.label(ancestor) for ancestor in model.ancestors("Employee")]
        ['Worker', 'Person']
        """
        taxonomy = self.extraction.corpus.taxonomy
        distances = taxonomy.hierarchy.ancestors(self._concept(concept))
        ranked = sorted((distance, taxonomy.iris[it]) for it, distance in distances.items() if distance)
        return [URIRef(iri) for _, iri in ranked]

    def label(self, term: Term) -> str:
        """A term's label, or else its local name.

        Args:
            term: Anything that the sources name.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/recipes.ttl").label("dish:carbonara")
        'Spaghetti carbonara'
        """
        return self._names.label(self._iri(term))

    def curie(self, term: Term) -> str:
        """A term as a CURIE or an OBO id, or else its IRI.

        Args:
            term: Anything that the sources name.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/recipes.ttl").curie("Spaghetti carbonara")
        'dish:carbonara'
        """
        return self._names.short(self._iri(term))

    @scoring
    def resolve(self, term: Term, **options: Unpack[ScoringOptions]) -> URIRef:
        """The IRI that a name means, among the things that the measure compares.

        Args:
            term: An IRI, a CURIE or a label.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/recipes.ttl").resolve("spaghetti carbonara")
        rdflib.term.URIRef('http://example.org/dish/carbonara')
        """
        return URIRef(chosen(self.extraction, options).resolve(term))

    def info(self) -> report.Info:
        """What was read, and what was merged, replaced or left out, as the verb `info` prints it.

        >>> import semsim_rdf
        >>> info = semsim_rdf.load("ontologies/people.ttl").info()
        >>> info["concepts"], info["resources"], info["weighting"]
        (5, 4, 'af')
        """
        return report.info(self.extraction)

    @scoring
    def summary(self, x: Terms | None = None, **options: Unpack[ScoringOptions]) -> str:
        """One line on what was read. Given x or an option, it names the measure that a search would take.

        Args:
            x: What would be searched for.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").summary("r1")
        'Read 5 concepts and 4 resources annotated by dct:subject; measure semsim; weighting af.'
        """
        if x is None and not options:
            return report.summary(self.extraction, None)
        comparer = chosen_for_search(self.extraction, options, x)
        return report.summary(comparer.extraction, comparer.settings)

    # Concepts

    @scoring
    def weight(self, concept: Term, **options: Unpack[ScoringOptions]) -> float:
        """A concept's weight: the more general it is, the nearer to 1.

        Args:
            concept: Its IRI, CURIE or label.

        >>> import semsim_rdf
        >>> model = semsim_rdf.load("ontologies/people.ttl")
        >>> model.weight("Worker"), model.weight("Worker", weighting="td")
        (0.75, 0.5)
        """
        return self._on_concepts(options).weight(self._concept(concept))

    @scoring
    def ic(self, concept: Term, **options: Unpack[ScoringOptions]) -> float:
        """A concept's information content, which is minus the logarithm of its weight.

        Args:
            concept: Its IRI, CURIE or label.

        >>> import semsim_rdf
        >>> round(semsim_rdf.load("ontologies/people.ttl").ic("Student"), 4)
        0.6931
        """
        return self._on_concepts(options).ic(self._concept(concept))

    @scoring
    def lcs(self, a: Term, b: Term, **options: Unpack[ScoringOptions]) -> URIRef:
        """The common ancestor that gives two concepts their score.

        Args:
            a, b: The concepts.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").lcs("Employee", "Freelance")
        rdflib.term.URIRef('http://example.org/people/Worker')
        """
        comparer = self._on_concepts(options)
        return URIRef(comparer.lcs(int(comparer.operand(a)[0]), int(comparer.operand(b)[0])))

    # Scores

    @scoring
    def consim(self, a: Term, b: Term, **options: Unpack[ScoringOptions]) -> float:
        """Lin's similarity of two concepts, from 0 to 1.

        Args:
            a, b: The concepts.

        >>> import semsim_rdf
        >>> round(semsim_rdf.load("ontologies/people.ttl").consim("Worker", "Employee"), 4)
        0.5866
        """
        options["measure"] = options.get("measure") or DEFAULT_CONCEPT_MEASURE
        return self._single.score(a, b, options)

    @scoring
    def semsim(self, x: Terms, y: Terms, **options: Unpack[ScoringOptions]) -> float:
        """The SemSim^p similarity of two resources, from 0 to 1.

        Args:
            x, y: Resources, concepts or lists of concepts.

        >>> import semsim_rdf
        >>> round(semsim_rdf.load("ontologies/people.ttl").semsim("r1", ["Student"]), 4)
        0.7071
        """
        return self._single.score(x, y, options)

    @scoring
    def score(self, x: Terms, y: Terms, **options: Unpack[ScoringOptions]) -> float:
        """The score of two things under any measure, by default `semsim`.

        Args:
            x, y: What the measure compares: resources, lists of concepts, concepts or instances.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").score("r2", "r4", measure="jaccard")
        0.5
        """
        return self._single.score(x, y, options)

    @scoring
    def scores(
        self, pairs: Iterable[Sequence[Terms]], **options: Unpack[ScoringOptions]
    ) -> NDArray[np.float64]:
        """The score of each pair. This is much faster than calling `score` for each.

        Args:
            pairs: Pairs of what the measure compares, or a frame with a pair in each row.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").scores([("r2", "r4"), ("r2", "r3")], measure="jaccard")
        array([0.5, 0. ])
        """
        return chosen(self.extraction, options).scores(pairs)

    @scoring
    def matrix(
        self,
        rows: Iterable[Terms] | None = None,
        cols: Iterable[Terms] | None = None,
        **options: Unpack[ScoringOptions],
    ) -> NDArray[np.float64]:
        """The score of each row against each column. A matrix that cannot fit in memory is refused.

        Args:
            rows: By default all that the measure compares, in the order of their IRIs.
            cols: By default the rows.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").matrix(["r2", "r4"], measure="jaccard")
        array([[1. , 0.5],
               [0.5, 1. ]])
        """
        comparer = chosen(self.extraction, options)
        left = comparer.everything.sets if rows is None else comparer.operands(rows)
        return comparer.scorer.matrix(left, left if cols is None or cols is rows else comparer.operands(cols))

    @scoring
    def matrix_rows(
        self,
        rows: Iterable[Term] | None = None,
        cols: Iterable[Term] | None = None,
        *,
        among: Terms | None = None,
        **options: Unpack[ScoringOptions],
    ) -> MatrixRows:
        """A matrix of any size, one row at a time, with the IRIs of its rows and columns.

        Args:
            rows: By default all that `neighbors` ranks.
            cols: By default the rows.
            among: Narrows the default rows to the members of a class, or to a list.

        >>> import semsim_rdf
        >>> matrix = semsim_rdf.load("ontologies/people.ttl").matrix_rows(measure="jaccard")
        >>> len(matrix.rows), next(matrix.scores)
        (4, array([1. , 0. , 0.5, 0. ]))
        """
        comparer, left, right = self._sides(rows, cols, among, options)
        scores = chain.from_iterable(comparer.scorer.blocks(left.sets, right.sets))
        return MatrixRows(list(map(URIRef, left.iris)), list(map(URIRef, right.iris)), scores)

    # Search

    @scoring
    def similar(
        self,
        x: Terms,
        k: int | None = 10,
        *,
        among: Terms | None = None,
        min_score: float = 0.0,
        **options: Unpack[ScoringOptions],
    ) -> list[Hit]:
        """What is most similar to x, best first. x itself and scores of 0 are left out, and ties go by IRI.

        Args:
            x: A resource, a concept or an instance; or a list of concepts, or a mapping from them to weights,
                for which the default measure is `relevance`.
            k: How many hits to give at most. None gives all.
            among: What to choose from: a list, or a class or concept, which stands for all that falls under it.
            min_score: Leave out lower scores.

        >>> import semsim_rdf
        >>> model = semsim_rdf.load("ontologies/recipes.ttl")
        >>> [(hit.label, round(hit.score, 3)) for hit in model.similar("Spaghetti carbonara", k=2)]
        [('Cacio e pepe', 0.775), ("Spaghetti all'amatriciana", 0.672)]
        """
        return similar(self.extraction, options, x, k, among, min_score)

    @scoring
    def neighbors(
        self,
        k: int | None = 10,
        *,
        of: Iterable[Term] | None = None,
        among: Terms | None = None,
        min_score: float = 0.0,
        scheduler: Any = None,
        progress: Progress = quietly,
        **options: Unpack[ScoringOptions],
    ) -> Iterator[tuple[URIRef, list[Hit]]]:
        """Each resource with what `similar` gives for it, as they are found.

        Args:
            k, among, min_score: As for `similar`.
            of: Search for these only, in this order.
            scheduler: The address of a Dask cluster to search on, or a `Client`.
            progress: Gets the steps, their number and a description, and returns the steps, as for a progress bar.

        >>> import semsim_rdf
        >>> model = semsim_rdf.load("ontologies/people.ttl")
        >>> {model.label(iri): hits[0].label for iri, hits in model.neighbors(k=1)}
        {'r1': 'r3', 'r2': 'r4', 'r3': 'r1', 'r4': 'r2'}
        """
        found, count = neighbors(self.extraction, options, of, (k, among, min_score, scheduler))
        return iter(progress(found, count, "Searching"))

    @scoring
    def clusters(
        self, items: Terms | None = None, min_score: float = 0.7, **options: Unpack[ScoringOptions]
    ) -> list[list[URIRef]]:
        """Groups of things that are alike, by average linkage. Each starts with its most central member.

        Args:
            items: What to group: a list, or a class. By default all that `neighbors` ranks.
            min_score: Two groups join while the mean score between their members is at least this.

        >>> import semsim_rdf
        >>> model = semsim_rdf.load("ontologies/people.ttl")
        >>> [[model.label(iri) for iri in group] for group in model.clusters()]
        [['r1', 'r3'], ['r2', 'r4']]
        """
        from .analysis.clusters import clusters

        return clusters(self.extraction, options, items, min_score)

    # Analysis

    @scoring
    def explain(self, x: Terms, y: Terms, **options: Unpack[ScoringOptions]) -> Explanation:
        """Why two things have their score: which concepts or features were matched, and what each pair adds.

        Args:
            x, y: As for `score`.

        >>> import semsim_rdf
        >>> why = semsim_rdf.load("ontologies/people.ttl").explain("r1", "r2")
        >>> [(part.x_label, part.y_label, round(part.share, 4)) for part in why.parts]
        [('Worker', 'Employee', 0.4148), ('Student', None, 0.0)]
        """
        from .analysis.explain import explain

        return explain(chosen(self.extraction, options), x, y)

    @scoring
    def cohesion(
        self,
        group: Iterable[Terms],
        samples: int = 100_000,
        seed: int = 0,
        *,
        population: Terms | None = None,
        **options: Unpack[ScoringOptions],
    ) -> Cohesion:
        """Test whether the members of a group are more alike than those of random groups of its size.

        Args:
            group: Two members or more.
            samples: How many random groups to draw.
            seed: The same seed gives the same random groups.
            population: A class or a list to draw them from. By default they are drawn from all resources.

        >>> import semsim_rdf
        >>> model = semsim_rdf.load("ontologies/recipes.ttl")
        >>> model.cohesion(["Tiramisu", "Tarte tatin", "Baklava", "Crème brûlée"]).p_value < 0.05
        True
        """
        return self.cohesions([group], samples, seed, population=population, **options)[0]

    @scoring
    def cohesions(
        self,
        groups: Iterable[Iterable[Terms]],
        samples: int = 100_000,
        seed: int = 0,
        *,
        population: Terms | None = None,
        **options: Unpack[ScoringOptions],
    ) -> list[Cohesion]:
        """`cohesion` for several groups. Those of one size share their random groups, which saves time.

        Args:
            groups: The groups, or a frame with a group's name and one member in each row.
            samples, seed, population: As for `cohesion`.

        >>> import semsim_rdf
        >>> model = semsim_rdf.load("ontologies/people.ttl")
        >>> [round(found.score, 4) for found in model.cohesions([["r1", "r3"], ["r2", "r3"]])]
        [0.7071, 0.0]
        """
        from .analysis.cohesion import cohesions

        return list(cohesions(chosen(self.extraction, options), groups, population, samples, seed))

    @scoring
    def evaluate(
        self,
        ratings: Iterable[Sequence[Any]],
        *,
        by: Literal["spearman", "pearson"] = "spearman",
        **options: Unpack[ScoringOptions],
    ) -> list[Agreement]:
        """Rank the measures and their options by how well they agree with ratings. Options that you give stay fixed.

        Args:
            ratings: At least four rows, each of two terms and a number. They may be a frame.
            by: The correlation to rank by.

        >>> import semsim_rdf
        >>> ratings = [("Worker", "Worker", 12), ("Worker", "Person", 6), ("Worker", "Student", 4)]
        >>> ratings += [("Employee", "Student", 3)]
        >>> semsim_rdf.load("ontologies/people.ttl").evaluate(ratings, by="pearson")[0].measure
        'path'
        """
        from .analysis.evaluate import evaluate

        return evaluate(self.extraction, ratings, by, options)

    @scoring
    def heat_map(
        self,
        rows: Iterable[Term] | None = None,
        cols: Iterable[Term] | None = None,
        *,
        among: Terms | None = None,
        **options: Unpack[ScoringOptions],
    ) -> Figure:
        """A matrix as a picture, in which like rows stand together. Needs the extra `plot`.

        Args:
            rows, cols, among: As for `matrix_rows`, but no more than 3,000 of each.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").heat_map().savefig("people.png")
        """
        from .analysis.pictures import heat_map

        return heat_map(*self._sides(rows, cols, among, options))

    def validate(self) -> Validation:
        """Check the taxonomy, the annotations, and any stored weights and links, with SHACL.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").validate().passed
        True
        """
        from .analysis.validation import validate

        return validate(self.extraction)

    # SPARQL

    def query(self, text: str, *, store: pyoxigraph.Store | None = None) -> Answer:
        """Run SPARQL on the sources, with the similarity functions, and give an rdflib result.

        Args:
            text: A query of any form. `semsim:` and the sources' prefixes need no declaration. The default
                graph is the merge of all graphs.
            store: Your own store, to query in place of the sources. Similarity still comes from the model.

        >>> import semsim_rdf
        >>> model = semsim_rdf.load("ontologies/people.ttl")
        >>> [row.weight.value for row in model.query("SELECT (semsim:weight(:Worker) AS ?weight) {}")]
        [0.75]
        """
        from .sparql.oxigraph.engine import Engine
        from .sparql.oxigraph.results import as_rdflib

        if not isinstance(text, str):
            raise OptionError(f"query takes the text of a SPARQL query, and was given {type(text).__name__}.")
        engine = self.engine if store is None else Engine(self.extraction, store)
        return engine.answer(text, lambda results: as_rdflib(results, engine.prefixes))

    @cached_property
    def engine(self) -> Engine:
        """The embedded Oxigraph store that `query` runs on. It is filled when it is first needed.

        >>> import semsim_rdf
        >>> len(semsim_rdf.load("ontologies/people.ttl").engine.store)
        20
        """
        from .sparql.oxigraph.engine import Engine

        return Engine(self.extraction)

    def oxigraph_functions(self) -> dict[pyoxigraph.NamedNode, Callable[..., Any]]:
        """The SPARQL functions, for `custom_functions=` in a query on your own pyoxigraph store.

        >>> import pyoxigraph, semsim_rdf
        >>> functions = semsim_rdf.load("ontologies/people.ttl").oxigraph_functions()
        >>> query = 'SELECT (<https://w3id.org/semsim-rdf#weight>("Worker") AS ?weight) {}'
        >>> next(pyoxigraph.Store().query(query, custom_functions=functions))["weight"].value
        '0.75'
        """
        from .sparql.oxigraph.custom_functions import Functions, OpenSession

        return Functions(OpenSession(self.extraction)).table

    # Writing

    def weights_graph(self) -> Graph:
        """The weights that `annotate` would write, as an rdflib graph.

        >>> import rdflib, semsim_rdf
        >>> graph = semsim_rdf.load("ontologies/people.ttl").weights_graph()
        >>> worker = rdflib.URIRef("http://example.org/people/Worker")
        >>> graph.value(worker, rdflib.URIRef("https://w3id.org/semsim-rdf#weightAF")).value
        0.75
        """
        from .write.embedded import weights_graph

        return weights_graph(self.extraction)

    @scoring
    def annotate(
        self,
        target: str | os.PathLike[str] | IO[bytes] | Graph | pyoxigraph.Store,
        *,
        links: int = 0,
        among: Terms | None = None,
        min_score: float = 0.0,
        scheduler: Any = None,
        update: bool = False,
        merge: bool = False,
        force: bool = False,
        graph: Term | Graph | None = None,
        graph_store: bool = False,
        query_url: str | None = None,
        dry_run: bool = False,
        preview: IO[bytes] | None = None,
        progress: Progress = quietly,
        **options: Unpack[ScoringOptions],
    ) -> Summary:
        """Write the concepts' weights as RDF, and with `links` each resource's nearest neighbours.

        Args:
            target: A path, a binary stream, a store's URL, an rdflib graph or dataset, or a pyoxigraph store.
            links: How many neighbours to link each resource to.
            among, min_score, scheduler, progress: As for `neighbors`.
            update: Keep the weights that the target holds, and write only the links that changed.
            merge: Put the sources' own triples in the file too.
            force: Replace a file that is no source, or stored weights, even if something is lost.
            graph: The named graph for our triples.
            graph_store: The URL is that of a Graph Store Protocol service, and not of SPARQL Update.
            query_url: The store's query service, if it is not found beside the URL.
            dry_run: Count what would be written, and change nothing.
            preview: A stream that gets our triples on a dry run.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").annotate("links.ttl", links=1).links
        4
        """
        request = {name: value for name, value in locals().items() if name != "self"}
        from .write.annotating import annotate

        return annotate(self.extraction, **request)

    def _iri(self, term: Term) -> str:
        text, triples = text_of(term), self.extraction.triples
        is_exact = text == ROOT or (text in triples.ids and triples.named[triples.ids[text]])
        return text if is_exact else self._lookup.resolve(text, [triples.named], "term")

    def _concept(self, term: Term) -> int:
        return self._lookup.concept(text_of(term))

    def _sorted(self, concepts: NDArray[Any]) -> list[URIRef]:
        iris = self.extraction.corpus.taxonomy.iris
        return list(map(URIRef, sorted(iris[concept] for concept in concepts.tolist())))

    def _on_concepts(self, options: ScoringOptions) -> OfConcepts:
        options["measure"] = options.get("measure") or DEFAULT_CONCEPT_MEASURE
        comparer = chosen(self.extraction, options)
        if not isinstance(comparer, OfConcepts):
            raise OptionError(f"This takes a measure for two concepts, which {options['measure']} is not.")
        return comparer

    def _sides(
        self, rows: Iterable[Term] | None, cols: Iterable[Term] | None, among: Any, options: ScoringOptions
    ) -> tuple[Comparer, Candidates, Candidates]:
        comparer = (chosen_for_search if rows is None else chosen)(self.extraction, options)
        left = comparer.candidates(among) if rows is None else comparer.listed(rows)
        return comparer, left, left if cols is None else comparer.listed(cols)
