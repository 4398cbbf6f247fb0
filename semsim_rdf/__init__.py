"""Semantic similarity for RDF: in SPARQL, in Python and on the command line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import OptionError, SemsimError, SemsimWarning, SourceError, StoreError, TermError, WeightsError
from .version import VERSION as __version__

if TYPE_CHECKING:
    from .model import Model, attach, load

__all__ = [
    "Model",
    "OptionError",
    "SemsimError",
    "SemsimWarning",
    "SourceError",
    "StoreError",
    "TermError",
    "WeightsError",
    "__version__",
    "attach",
    "load",
]


def __getattr__(name: str) -> Any:
    # rdflib imports this package for everyone's SPARQL, so NumPy and Numba wait until they are needed.
    if name in __all__:
        return getattr(import_module(".model", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
