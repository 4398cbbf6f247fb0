"""The command line. Its modules import what is slow inside their verbs, so that `--help` is quick."""

import atexit
import gc
import io
import os
import sys

from .commands import app
from .output import discard, say


def main() -> None:
    # The collector would otherwise search the libraries' objects again and again as they load, and once more at exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # Python gives None for a stream that was closed at the start. In its place comes one on which writing fails.
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w", 1)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Data is UTF-8 whatever the locale, as it is in the files that we write.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            app(prog_name="semsim-rdf")
        finally:
            sys.stdout.flush()
    except OSError as error:
        say(f"Error: {error.filename or 'Cannot write the output'}: {error.strerror or error}.")
        discard(sys.stdout)
        sys.exit(2)
