"""The verb `annotate`."""

import os
import sys
from typing import Annotated

from typer import Option

from ..errors import OptionError
from ..support.drafts import about_to_write, is_same_file
from .output import say, with_progress
from .source_options import Sources
from .verb import Among, MinScore, Scheduler, Scoring, announce, class_or_list, verb


@verb
def annotate(
    sources: Sources,
    scoring: Scoring,
    file: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Write to this file: .ttl, .owl, .rdf, .nt, .nq, .trig, .jsonld or .sssom.tsv, and then maybe .gz.",
        ),
    ] = None,
    update: Annotated[
        bool,
        Option(
            "--update", help="Keep the weights that the target holds, and write only the links that changed."
        ),
    ] = False,
    merge: Annotated[bool, Option("--merge", help="Put the sources' own triples in the file too.")] = False,
    force: Annotated[
        bool,
        Option(
            "--force", help="Replace a file that is no source, or stored weights, even if something is lost."
        ),
    ] = False,
    store: Annotated[
        str | None, Option(metavar="UPDATE_URL", help="Write to this store through SPARQL Update.")
    ] = None,
    graph_store: Annotated[
        str | None, Option(metavar="URL", help="Write to this store through the Graph Store Protocol.")
    ] = None,
    query_url: Annotated[
        str | None, Option(metavar="URL", help="The store's query service, if it is not found beside those.")
    ] = None,
    target_graph: Annotated[
        str | None,
        Option(
            metavar="IRI",
            help="The graph for our triples. [default: https://w3id.org/semsim-rdf/annotations]",
        ),
    ] = None,
    links: Annotated[int, Option(metavar="K", min=0, help="Link each resource to its K nearest.")] = 0,
    among: Among = None,
    min_score: MinScore = 0.0,
    scheduler: Scheduler = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Print what would be written, and change nothing.")
    ] = False,
) -> None:
    """Write weights and similarity links to a file or a store; with neither, print them as Turtle.

    Credentials come from SEMSIM_RDF_USER and SEMSIM_RDF_PASSWORD, or SEMSIM_RDF_TOKEN.
    """
    from ..support.client import parse_url

    targets = [target for target in (file, store, graph_store) if target is not None]
    if len(targets) > 1:
        raise OptionError("Give one of -o, --store and --graph-store.")
    if file is None and targets:
        parse_url(targets[0])
    elif file and "://" in file:
        raise OptionError("-o takes a file. Give a store's URL with --store.")
    path, *given = (it and os.path.expanduser(it) for it in (file, *sources.sources))  # noqa: PTH111 (Path's raises)
    # Whether one of the sources themselves may be rewritten depends on what it holds, which the model checks.
    is_source = path and any(is_same_file(path, str(it)) for it in given)
    with about_to_write(None if is_source or file == "-" else path):
        model = sources.load()
    # An update scores with the target's weights, which are not known yet.
    if links and not update:
        announce(model, scoring, searches=True)
    else:
        say(model.summary())
    summary = model.annotate(
        targets[0] if targets and file != "-" else sys.stdout.buffer,
        links=links,
        among=class_or_list(among),
        min_score=min_score,
        scheduler=scheduler,
        update=update,
        merge=merge,
        force=force,
        graph=target_graph,
        graph_store=graph_store is not None,
        query_url=query_url,
        dry_run=dry_run,
        preview=sys.stdout.buffer,
        progress=with_progress,
        **scoring.options(),
    )
    sys.stdout.flush()
    say(str(summary))
