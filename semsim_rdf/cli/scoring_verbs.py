"""The verbs that score: `similar`, `neighbors`, `score` and `matrix`."""

from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Option

from ..errors import OptionError
from .output import Output, say, with_progress
from .source_options import Sources
from .term_tables import PAIR_COLUMNS, listed, read_terms, resolved
from .verb import (
    Among,
    Concepts,
    Count,
    MinScore,
    Pair,
    Scheduler,
    Scoring,
    announce,
    class_or_list,
    concepts_or,
    verb,
)


@verb
def similar(
    sources: Sources,
    scoring: Scoring,
    output: Output,
    to: Annotated[
        str | None,
        Option(metavar="TERM", help="A resource, concept, instance or class: IRI, CURIE or label."),
    ] = None,
    concept: Concepts = None,
    k: Count = 10,
    among: Among = None,
    min_score: MinScore = 0.0,
) -> None:
    """Rank what is most similar to one thing, or to a set of concepts."""
    if (to is None) == (concept is None):
        raise OptionError("Give either --to, or --concept once for each concept.")
    model = sources.load()
    x = concepts_or(to, concept, model)
    announce(model, scoring, searches=True, x=x)
    hits = model.similar(x, k, among=class_or_list(among), min_score=min_score, **scoring.options())
    if not hits and min_score:
        say(f"Nothing scores {min_score:g} or more.")
    output.write(
        ("rank", "score", "label", "iri"),
        ((rank, it.score, it.label, it.iri) for rank, it in enumerate(hits, 1)),
        model,
    )


@verb
def neighbors(
    sources: Sources,
    scoring: Scoring,
    output: Output,
    of: Annotated[
        list[str] | None,
        Option(metavar="TERM|FILE", help="Search for this only, or for those that a file lists."),
    ] = None,
    k: Count = 10,
    among: Among = None,
    min_score: MinScore = 0.0,
    scheduler: Scheduler = None,
) -> None:
    """List the nearest neighbours of every resource."""
    model = sources.load()
    announce(model, scoring, searches=True)
    found = model.neighbors(
        k,
        of=of and list(listed(model, scoring.options(), of)),
        among=class_or_list(among),
        min_score=min_score,
        scheduler=scheduler,
        progress=with_progress,
        **scoring.options(),
    )
    labelled = ((iri, model.label(iri), hits) for iri, hits in found)
    output.write(
        ("source", "source_label", "rank", "score", "label", "iri"),
        (
            (iri, label, rank, it.score, it.label, it.iri)
            for iri, label, hits in labelled
            for rank, it in enumerate(hits, 1)
        ),
        model,
    )


@verb
def score(
    sources: Sources,
    scoring: Scoring,
    output: Output,
    pair: Pair = None,
    pairs: Annotated[
        Path | None, Option(metavar="FILE", help="A CSV or TSV table with a pair in each row.")
    ] = None,
) -> None:
    """Score one pair, or a table of pairs."""
    if (pair is None) == (pairs is None):
        raise OptionError("Give either --pair A B, or --pairs FILE.")
    model, options = sources.load(), scoring.options()
    announce(model, scoring)
    if pairs is not None:
        iris = resolved(model, options, read_terms(model, pairs, PAIR_COLUMNS), tuple(PAIR_COLUMNS))
    else:
        iris = [[str(model.resolve(term, **options)) for term in pair or ()]]
    label = cache(model.label)
    scores = model.scores(iris, **options).tolist()
    rows = ((a, label(a), b, label(b), value) for (a, b), value in zip(iris, scores, strict=True))
    output.write(("a", "a_label", "b", "b_label", "score"), rows, model)


@verb
def matrix(
    sources: Sources,
    scoring: Scoring,
    output: Output,
    rows: Annotated[
        list[str] | None,
        Option(
            "--row", "--rows", metavar="TERM|FILE", help="A row, or a file that lists them. [default: all]"
        ),
    ] = None,
    cols: Annotated[
        list[str] | None,
        Option("--col", "--cols", metavar="TERM|FILE", help="Likewise the columns. [default: the rows]"),
    ] = None,
    among: Among = None,
) -> None:
    """Score all against all. `-o FILE.png` draws a clustered heat map, and `-o FILE.npy` saves a NumPy array."""
    from .matrices import write_matrix

    model, options = sources.load(), scoring.options()
    announce(model, scoring, searches=rows is None)
    sides = [side and list(listed(model, options, side)) for side in (rows, cols)]
    if output.wants_picture:
        output.write_picture(model.heat_map(*sides, among=class_or_list(among), **options))
    else:
        write_matrix(model, model.matrix_rows(*sides, among=class_or_list(among), **options), output)
