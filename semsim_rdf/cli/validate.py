"""The verb `validate`."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from ..support.text import counted, one_line
from .output import Output, say, working
from .source_options import Sources
from .verb import verb

if TYPE_CHECKING:
    from ..analysis.validation import Validation

_SYNTAXES = {"ttl": "turtle", "rdf": "xml", "nt": "nt", "jsonld": "json-ld"}
_SHOWN_OF_A_KIND = 10


@verb
def validate(
    sources: Sources,
    output: Output,
    rdf: Annotated[
        bool, typer.Option("--rdf", help="Print the standard SHACL report, as does -o FILE.ttl.")
    ] = False,
) -> None:
    """Check taxonomy, annotations, stored weights and links with SHACL. Exits with 1 on a violation."""
    from ..analysis.validation import Finding

    model = sources.load()
    say(model.summary())
    with working("Validating"):
        validation = model.validate()
    if rdf or output.suffix in _SYNTAXES:
        with output.open() as file:
            file.write(validation.graph.serialize(format=_SYNTAXES.get(output.suffix, "turtle")))
    elif output.format == "table":
        with output.open() as file:
            file.writelines(one_line(line) + "\n" for line in _readable(validation))
    else:
        output.write(Finding._fields, validation.findings)
    raise typer.Exit(0 if validation.passed else 1)


def _readable(validation: "Validation") -> Iterator[str]:
    for (severity, message), group in groupby(validation.findings, lambda it: (it.severity, it.message)):
        findings = list(group)
        yield f"{severity}: {message}"
        for it in findings[:_SHOWN_OF_A_KIND]:
            yield f"    {it.label}  {it.focus}{it.detail and ': '}{it.detail}"
        if len(findings) > _SHOWN_OF_A_KIND:
            yield f"    and {len(findings) - _SHOWN_OF_A_KIND:,} more; --format csv lists all"
    counts = Counter(finding.severity for finding in validation.findings)
    totals = f"{counted(counts['Violation'], 'violation')}, {counted(counts['Warning'], 'warning')}"
    yield f"{'Passed' if validation.passed else 'Failed'}: {totals}."
