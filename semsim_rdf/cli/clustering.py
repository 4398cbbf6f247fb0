"""The verb `clusters`."""

from typing import Annotated

from typer import Option

from ..errors import OptionError
from .output import Output, say, working
from .source_options import Sources
from .term_tables import listed
from .verb import Scoring, announce, class_or_list, verb


@verb
def clusters(
    sources: Sources,
    scoring: Scoring,
    output: Output,
    items: Annotated[
        list[str] | None,
        Option(
            "--item",
            "--items",
            metavar="TERM|FILE",
            help="One to group, or a file that lists some. [default: all]",
        ),
    ] = None,
    among: Annotated[
        list[str] | None, Option(metavar="TERM", help="Group the members or subclasses of this class.")
    ] = None,
    min_score: Annotated[
        float, Option(metavar="SCORE", help="Groups join while the mean score between them is at least this.")
    ] = 0.7,
) -> None:
    """Group things that are alike. The largest group comes first, and in each its most central member."""
    if items and among:
        raise OptionError("Give either --item or --among, not both.")
    model, options = sources.load(), scoring.options()
    if (items or among) and not scoring.measure:
        # The measure depends on what the items turn out to be.
        say(model.summary())
    else:
        announce(model, scoring, searches=True)
    chosen = list(listed(model, options, items)) if items else class_or_list(among)
    with working("Grouping"):
        groups = model.clusters(chosen, min_score, **options)
    output.write(
        ("cluster", "size", "label", "iri"),
        (
            (number, len(group), model.label(iri), iri)
            for number, group in enumerate(groups, 1)
            for iri in group
        ),
        model,
    )
