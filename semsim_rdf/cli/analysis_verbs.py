"""The verbs that look into scores: `explain`, `cohesion` and `evaluate`."""

from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, cast

from typer import Option

from ..errors import OptionError
from ..support.term_columns import GROUP_COLUMNS, PAIR_COLUMNS, RATING_COLUMNS
from .output import Output, say, with_progress, working
from .source_options import Sources
from .term_tables import read_terms, resolved
from .verb import Concepts, Pair, Scoring, announce, class_or_list, concepts_or, verb


@verb
def explain(
    sources: Sources,
    scoring: Scoring,
    output: Output,
    pair: Pair = None,
    concept: Concepts = None,
    hit: Annotated[str | None, Option(metavar="TERM", help="What `similar` found for the concepts.")] = None,
) -> None:
    """Show why two things have their score. `-o FILE.png` draws it."""
    from ..analysis.matches import Part
    from ..measures.settings import for_a_list

    if (concept is None) != (hit is None) or (pair is None) == (hit is None):
        raise OptionError("Give either --pair A B, or --hit with --concept once for each concept.")
    model = sources.load()
    x, y = pair or (concepts_or(None, concept, model), str(hit))
    announce(model, scoring, searches=pair is None, x=None if pair else x)
    explanation = model.explain(x, y, **(scoring.options() if pair else for_a_list(scoring.options())))
    if output.wants_picture:
        output.write_picture(explanation.plot())
    elif output.format == "json":
        output.write_json(explanation.to_dict())
    elif output.format == "table":
        with output.open() as file:
            print(explanation, file=file)
    else:
        output.write(Part._fields, explanation.parts)


@verb
def cohesion(
    sources: Sources,
    scoring: Scoring,
    output: Output,
    groups: Annotated[
        Path, Option(metavar="FILE", help="A table with a group's name and one member in each row.")
    ],
    population: Annotated[
        list[str] | None,
        Option(
            metavar="TERM", help="The class to draw random groups from. [default: the annotated resources]"
        ),
    ] = None,
    samples: Annotated[int, Option(help="How many random groups.")] = 100_000,
    seed: int = 0,
    compare: Annotated[
        bool, Option("--compare", help="Run the 22 measures that the SemSim^p paper compares.")
    ] = False,
) -> None:
    """Test whether groups are more alike than random ones. `-o FILE.png` draws the histogram."""
    from ..analysis.cohesion import PAPER_COMPARISON

    if compare and (scoring.options() or output.wants_picture):
        raise OptionError("--compare chooses the measures itself, and draws no picture.")
    model = sources.load()
    if compare:
        say(model.summary())
    else:
        announce(model, scoring)
    rows = read_terms(model, groups, GROUP_COLUMNS, ("resource",))
    members: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for row, (iri,) in zip(rows, resolved(model, scoring.options(), rows, ("resource",)), strict=True):
        members[row["group"]][iri] = None
    if lone := [name for name, group in members.items() if len(group) < 2]:
        raise OptionError(f"The group {lone[0]!r} in {groups} has only one member.")
    configurations = PAPER_COMPARISON if compare else [scoring.options()]
    results = []
    for options in with_progress(configurations, len(configurations), "Sampling"):
        tested = model.cohesions(
            members.values(), samples, seed, population=class_or_list(population), **options
        )
        results.append(dict(zip(members, tested, strict=True)))
    names = ("measure", "weighting", "norm") if compare else ()
    heads = [[options.get(name) for name in names] for options in configurations]
    if output.wants_picture:
        from ..analysis.pictures import cohesion_picture

        output.write_picture(cohesion_picture(results[0]))
    elif compare and output.format == "table":
        cells = ([f"{it.score:.2f} ({it.confidence:.1%})" for it in found.values()] for found in results)
        means = (fmean(it.confidence for it in found.values()) for found in results)
        output.write(
            (*names, *members, "mean confidence"),
            ([*a, *b, c] for a, b, c in zip(heads, cells, means, strict=True)),
        )
    else:
        output.write(
            (*names, "group", "size", "score", "t", "confidence", "p_value"),
            (
                (*head, group, it.size, it.score, it.t, it.confidence, it.p_value)
                for head, found in zip(heads, results, strict=True)
                for group, it in found.items()
            ),
        )


@verb
def evaluate(
    sources: Sources,
    scoring: Scoring,
    output: Output,
    ratings: Annotated[
        Path, Option(metavar="FILE", help="A table with two terms and their rating in each row.")
    ],
    by: Annotated[str, Option(metavar="spearman|pearson", help="The correlation to rank by.")] = "spearman",
) -> None:
    """Rank the measures by how well they agree with ratings."""
    from ..analysis.evaluate import Agreement

    model = sources.load()
    say(model.summary())
    rows = read_terms(model, ratings, RATING_COLUMNS, tuple(PAIR_COLUMNS))
    with working("Scoring"):
        found = model.evaluate(
            [(*map(row.__getitem__, PAIR_COLUMNS), row.number("rating")) for row in rows],
            by=cast(Any, by),
            **scoring.options(),
        )
    output.write(
        Agreement._fields,
        (it if output.format == "json" else (it.measure, _spelt(it.options), *it[2:]) for it in found),
    )


def _spelt(options: dict[str, Any]) -> str:
    from ..measures.settings import spelt

    return " ".join(f"{name}={spelt(value)}" for name, value in options.items())
