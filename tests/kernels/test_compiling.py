"""Kernels are compiled once and never stale, on any version of Numba, and other users of Numba are left alone."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import semsim_rdf
from semsim_rdf.support.shipped import shipped

UNTESTED_VERSION = """
import numba
numba.version_info = numba.version_info._replace(major=9, short=(9, 0))
"""
# Numba's own modules hold on to the class, but it can no longer be imported.
NAME_IS_MISSING = """
import numba.core.caching, numba.core.ccallback
del numba.core.caching.FunctionCache
"""
# Numba's own modules hold on to the real runtime.
NAME_BEHAVES_OTHERWISE = """
import numba.core.runtime
numba.core.registry.cpu_target.target_context.refresh()
numba.core.runtime.rtsys = object()
"""
OTHER_USERS_OF_NUMBA = """
import numba
from numba.core import types
from numba.experimental import jitclass, structref

generated = {}
exec("def double(x): return 2 * x", generated)
assert numba.njit(generated["double"])(21) == 42

@jitclass([("size", numba.int64)])
class Box:
    def __init__(self, size):
        self.size = size
assert Box(3).size == 3

@structref.register
class PointType(types.StructRef):
    pass
class Point(structref.StructRefProxy):
    pass
structref.define_proxy(Point, PointType, ["x"])
assert numba.njit(lambda point: point.x)(Point(1.5)) == 1.5
"""
# A kernel that takes its answer from another file.
PROBE = """
from .compiling import kernel
from .probe_value import VALUE

@kernel
def probe():
    return VALUE
"""
COMPILED = "from semsim_rdf.kernels.interpreting import stop_interpreting; stop_interpreting()\n"
RUN_PROBE = COMPILED + "from semsim_rdf.kernels.probe import probe; print(probe())"


@pytest.fixture
def kernels(tmp_path):
    """The folder of kernels in a fresh copy of the package, which Python finds from `tmp_path`."""
    ignored = shutil.ignore_patterns("__pycache__")
    folder = (
        shutil.copytree(Path(semsim_rdf.__file__).parent, tmp_path / "semsim_rdf", ignore=ignored) / "kernels"
    )
    shutil.copytree(shipped("ontologies"), tmp_path / "ontologies")
    (folder / "probe.py").write_text(PROBE)
    (folder / "probe_value.py").write_text("VALUE = 1")
    return folder


@pytest.fixture
def python(tmp_path):
    def python(code, **variables):
        environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
        result = subprocess.run(
            [sys.executable, "-B", "-c", code],
            cwd=tmp_path,
            env=environment | variables,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == 0, result.stderr
        return result

    return python


@pytest.fixture
def weigh(ontologies):
    """Code that uses a model. Three of the four people are workers."""
    people = str(ontologies / "people.ttl")
    return COMPILED + f"import semsim_rdf; assert semsim_rdf.load({people!r}).weight('Worker') == 0.75\n"


def test_kernels_are_compiled_once_and_leave_other_users_of_numba_alone(kernels, python, weigh):
    assert python(weigh).stderr.count("compiling") == 1
    assert python(weigh + OTHER_USERS_OF_NUMBA).stderr == ""


def test_a_damaged_cache_is_replaced(kernels, python):
    python(RUN_PROBE)
    (file,) = kernels.glob("__pycache__/*.nbc")
    file.write_bytes(b"damaged")
    results = python(RUN_PROBE), python(RUN_PROBE)
    assert [(it.stdout, "compiling" in it.stderr) for it in results] == [("1\n", True), ("1\n", False)]


@pytest.mark.parametrize("numba", ["", UNTESTED_VERSION], ids=["tested", "untested"])
def test_kernels_need_no_place_to_write(kernels, python, numba):
    # A file in the place of each folder stops even root from writing there.
    blocked = kernels / "__pycache__"
    blocked.touch()
    result = python(numba + RUN_PROBE, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert (result.stdout, "compiling" in result.stderr) == ("1\n", not numba)


@pytest.mark.parametrize(
    "numba",
    ["", UNTESTED_VERSION, NAME_IS_MISSING, NAME_BEHAVES_OTHERWISE],
    ids=["tested", "untested", "missing", "changed"],
)
def test_a_kernel_is_cached_until_any_of_its_files_changes(kernels, python, numba):
    assert python(numba + RUN_PROBE).stdout == "1\n"
    assert list(kernels.glob("__pycache__/*.nbc"))
    (kernels / "probe_value.py").write_text("VALUE = 2")
    assert python(numba + RUN_PROBE).stdout == "2\n"


def test_scores_are_right_on_an_untested_numba(kernels, python):
    # Of four resources, two are under Animal and one is a Cat or a Dog. Lin gives 2 ln 2 / (ln 4 + ln 4).
    code = """
import sys, rdflib, semsim_rdf
EX = rdflib.Namespace("http://example.org/")
graph = rdflib.Graph()
for child, parent in [("Cat", "Animal"), ("Dog", "Animal"), ("Animal", "Life"), ("Oak", "Life")]:
    graph.add((EX[child], rdflib.RDFS.subClassOf, EX[parent]))
model = semsim_rdf.load(graph, {EX.a: [EX.Cat], EX.b: [EX.Dog], EX.c: [EX.Oak], EX.d: [EX.Oak]})
(hit,) = model.similar(EX.a, 1, weighting="af")
print(hit.iri, round(hit.score, 12), "semsim_rdf.kernels.numba_shortcuts" in sys.modules)
"""
    assert python(UNTESTED_VERSION + COMPILED + code).stdout == "http://example.org/b 0.5 False\n"
