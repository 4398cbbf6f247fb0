"""The verbs that describe: `info` and `measures`."""

from .output import Output
from .source_options import Sources
from .verb import verb


@verb
def info(sources: Sources, output: Output) -> None:
    """Show what was read, what was left out, and why."""
    found = sources.load().info()
    if output.format == "json":
        output.write_json(found)
        return
    rows = [
        (name.replace("_", " "), str(entry))
        for name, value in found.items()
        for entry in (value if isinstance(value, list) else [value])
        if entry is not None
    ]
    output.write(("what", "found"), rows)


@verb
def measures(output: Output) -> None:
    """List the measures."""
    from ..measures.table import MEASURES

    rows = [(it.name, it.compares, f"semsim:{it.function}", it.summary) for it in MEASURES.values()]
    output.write(("measure", "compares", "function", "summary"), rows)
