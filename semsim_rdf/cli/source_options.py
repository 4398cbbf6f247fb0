"""The options that say what to read, and how."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from ..errors import OptionError
from .output import working

if TYPE_CHECKING:
    from ..model import Model


@dataclass
class Sources:
    sources: Annotated[
        list[str],
        typer.Argument(
            help="Ontologies, thesauri, RDF files, tables, workbooks or SPARQL endpoint URLs.",
            show_default=False,
        ),
    ]
    annotation_property: Annotated[
        list[str] | None,
        Option(metavar="TERM", help="The property from resources to concepts, if not the one found."),
    ] = None
    hierarchy_property: Annotated[
        list[str] | None,
        Option(
            metavar="TERM", help="A relation that leads upwards, or ^TERM downwards, in place of those known."
        ),
    ] = None
    root: Annotated[str | None, Option(metavar="TERM", help="Keep only this branch or scheme.")] = None
    columns: Annotated[
        list[str] | None,
        Option(
            "--column",
            "--columns",
            metavar="ROLE=HEADER",
            help="A table's column, as in resource=paper or concept=3.",
        ),
    ] = None
    evidence: Annotated[
        list[str] | None, Option(metavar="CODE", help="Keep only the GAF and GPAD rows with this evidence.")
    ] = None
    exclude_evidence: Annotated[
        list[str] | None, Option(metavar="CODE", help="Leave out the GAF and GPAD rows with this evidence.")
    ] = None
    graphs: Annotated[
        list[str] | None, Option("--graph", "--graphs", metavar="IRI", help="Read only this named graph.")
    ] = None
    base: Annotated[str | None, Option(metavar="IRI", help="The base of relative IRIs.")] = None
    prefixes: Annotated[
        list[str] | None, Option("--prefix", "--prefixes", metavar="NAME=IRI", help="A prefix for CURIEs.")
    ] = None
    language: Annotated[str, Option(metavar="TAG", help="The language of labels.")] = "en"
    reason: Annotated[bool, Option("--reason", help="Classify with a reasoner first. Needs Java.")] = False
    stored_weights: Annotated[bool, Option(help="Use the AF and CF weights that the sources hold.")] = True
    ignore_missing_imports: Annotated[
        bool, Option("--ignore-missing-imports", help="Go on without imports that cannot be found.")
    ] = False
    allow_network: Annotated[bool, Option("--allow-network", help="Fetch imports and JSON-LD contexts.")] = (
        False
    )
    cache: Annotated[bool, Option(help="Keep what was read from large files, for the next run.")] = True

    def options(self) -> dict[str, Any]:
        """As `load` takes them."""
        options = asdict(self)
        del options["sources"]
        if any("=" not in prefix for prefix in self.prefixes or ()):
            raise OptionError("Write a prefix as NAME=IRI.")
        columns: dict[str, list[str | int]] = {}
        for role, _, column in (it.partition("=") for it in self.columns or ()):
            if not column:
                raise OptionError("Write a column as ROLE=HEADER or ROLE=NUMBER, such as resource=paper.")
            columns.setdefault(role, []).append(int(column) if column.isdecimal() else column)
        prefixes = dict(prefix.split("=", 1) for prefix in self.prefixes or ())
        return options | {"prefixes": prefixes, "columns": columns}

    def load(self) -> "Model":
        with working("Reading"):
            from ..model import load

            return load(*self.sources, **self.options())
