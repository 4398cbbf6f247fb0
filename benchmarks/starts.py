"""How long small commands take from start to end, and the first run that compiles."""

import subprocess
import sys
import tempfile
from pathlib import Path

from common import ACM, duration, in_new_process, seconds, show

PROJECT = Path(__file__).parent.parent
RECIPES = PROJECT / "ontologies/recipes.ttl"
COMMANDS = {
    "--help": ["--help"],
    "query, recipes": ["query", RECIPES, "-e", "SELECT (semsim:semsim(dish:pho, dish:ramen) AS ?s) {}"],
    "similar, recipes": ["similar", RECIPES, "--to", "Pho"],
    "cohesion --compare, ACM": [
        "cohesion",
        *ACM,
        "--groups",
        ACM[0].with_name("special-issues.csv"),
        "--population",
        "bibo:Article",
        "--compare",
    ],
}


def main():
    def took(*arguments):
        return seconds(
            lambda: subprocess.run([sys.executable, *arguments], capture_output=True, check=True), 5
        )

    rows = [(name, took("-m", "semsim_rdf", *arguments)) for name, arguments in COMMANDS.items()]
    demo = PROJECT / "examples/similar_dishes.py"
    rows.append(("the README's query in rdflib", took(demo)))
    with tempfile.TemporaryDirectory() as empty:
        code = f"import semsim_rdf; semsim_rdf.load('{RECIPES}').similar('Pho')"
        rows.append(("a first run, which compiles", in_new_process(code, NUMBA_CACHE_DIR=empty)[0]))
    show(("command", "time"), [(name, duration(it)) for name, it in rows])


if __name__ == "__main__":
    main()
