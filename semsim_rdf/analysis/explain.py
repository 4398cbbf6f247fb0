"""Why two things have their score."""

import math
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any

from rdflib import URIRef

from ..measures.feature_scorer import FeatureScorer
from ..rdf.terms import as_text, is_literal, split_literal
from ..search.choosing import comparer_for
from ..search.comparer import Comparer
from ..support.aligned import shown, table_lines
from ..support.text import counted
from .feature_matches import feature_matches
from .matches import Part, matches_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass
class Explanation:
    """Why two things have their score. It prints as a table, and shows as one in a notebook.

    Attributes:
        measure: The measure's name.
        x: The first thing's IRI, or None for a list of concepts. `x_label` is its label.
        y: Likewise the second.
        score: Their score.
        parts: The matched pairs, largest share first, and then what has no partner. The shares add up to the score.

    >>> import semsim_rdf
    >>> print(semsim_rdf.load("ontologies/people.ttl").explain("r1", "r3"))
    semsim(r1, r3) = 0.7071
    <BLANKLINE>
    r1       r3       common ancestor  similarity   share
    -------  -------  ---------------  ----------  ------
    Student  Student  Student              1.0000  0.7071
    Worker                                 0.0000  0.0000
    """

    measure: str
    x: URIRef | None
    x_label: str
    y: URIRef | None
    y_label: str
    score: float
    parts: list[Part]
    _comparer: Comparer = field(repr=False, compare=False)

    @property
    def _title(self) -> str:
        return f"{self.measure}({self.x_label}, {self.y_label}) = {self.score:.4f}"

    def _table(self) -> tuple[list[str], list[list[Any]]]:
        """Headings and rows, by label."""
        headings = {
            "property": "property",
            "x_label": self.x_label,
            "y_label": self.y_label,
            "ancestor_label": "common ancestor",
        }
        filled = [name for name in headings if any(getattr(part, name) for part in self.parts)]
        names = [*filled, "similarity", "share"]
        return [headings.get(name, name) for name in names], [
            [getattr(part, name) for name in names] for part in self.parts
        ]

    def to_dict(self) -> dict[str, Any]:
        """The explanation as plain data, ready for `json.dumps`.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").explain("r1", "r3").to_dict()["parts"][0]["x_label"]
        'Student'
        """
        head = {name: getattr(self, name) for name in ("measure", "x", "x_label", "y", "y_label", "score")}
        return head | {"parts": [part._asdict() for part in self.parts]}

    def plot(self) -> "Figure":
        """The 20 largest parts, drawn on their part of the taxonomy. Needs the extra `plot`.

        >>> import semsim_rdf
        >>> semsim_rdf.load("ontologies/people.ttl").explain("r1", "r2").plot().savefig("why.png")
        """
        from .explanation_picture import explanation_picture

        extraction, settings = self._comparer.extraction, self._comparer.settings
        on_concepts = (
            comparer_for(extraction, settings.for_concepts()) if settings.row.compares == "sets" else None
        )
        return explanation_picture(
            self._title, (self.x_label, self.y_label), self.parts, extraction.corpus.taxonomy, on_concepts
        )

    def __str__(self) -> str:
        return f"{shown(self._title)}\n\n{''.join(table_lines(*self._table()))}".rstrip()

    def _repr_html_(self) -> str:
        headings, rows = self._table()
        head = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
        body = "".join(
            "<tr>" + "".join(f"<td>{escape(shown(cell))}</td>" for cell in row) + "</tr>" for row in rows
        )
        # The class keeps MathJax from reading a label with dollar signs.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(self._title)}</caption>'
            f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
        )


def explain(comparer: Comparer, x: Any, y: Any) -> Explanation:
    if comparer.settings.reverse:
        return explain(comparer_for(comparer.extraction, comparer.settings._replace(reverse=False)), y, x)
    names = comparer.names
    one, other = comparer.operand(x), comparer.operand(y)
    score = comparer.scorer.score(one, other)
    iris = [None if as_text(item) is None else URIRef(comparer.resolve(item)) for item in (x, y)]
    scorer = comparer.scorer
    links = (
        list(feature_matches(scorer, one, other))
        if isinstance(scorer, FeatureScorer)
        else matches_of(scorer, one, other)
    )

    def with_label(term: str | None) -> tuple[Any, str | None]:
        if term is None:
            return None, None
        return (split_literal(term).text,) * 2 if is_literal(term) else (URIRef(term), names.label(term))

    # Where no pair has weight and yet there is a score, the pairs share it evenly.
    weights = (
        [link.weight for link in links]
        if any(link.weight for link in links)
        else [float(bool(it.x and it.y)) for it in links]
    )
    scale = score / (math.fsum(weights) or 1.0)
    parts = [
        Part(
            *with_label(it.x),
            *with_label(it.y),
            *with_label(it.ancestor),
            " / ".join(map(names.label, it.path)) or None,
            it.similarity,
            weight * scale,
        )
        for it, weight in zip(links, weights, strict=True)
    ]
    parts.sort(
        key=lambda part: (
            -part.share,
            part.x is None,
            part.y is None,
            part.property or "",
            part.x_label or part.y_label,
        )
    )
    x_label, y_label = (
        names.label(str(iri)) if iri else counted(len(operand), "concept")
        for iri, operand in zip(iris, (one, other), strict=True)
    )
    return Explanation(comparer.settings.measure, iris[0], x_label, iris[1], y_label, score, parts, comparer)
