import io
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from semsim_rdf import SemsimError, cli
from semsim_rdf.kernels.interpreting import stop_interpreting

# Most inputs here are tiny, and would never reach the compiled kernels.
stop_interpreting()

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=2000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

PROJECT = Path(__file__).parent.parent
# In a parallel run, each worker takes a whole file at a time. These files start first, so that no worker is left
# with a slow one at the end. The first has a copy of the kernels to itself. Meanwhile the second compiles the
# real ones, which all later tests then find on disk.
FIRST_FILES = [
    "test_compiling.py",
    "test_contract.py",
    "test_stores.py",
    "test_project.py",
    "test_planning.py",
]


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(FIRST_FILES)}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


@pytest.fixture(scope="session")
def data():
    """The folder of public data, which is not part of the project."""
    folder = Path(os.environ.get("SEMSIM_RDF_DATA", PROJECT.parent / "shared" / "data")).resolve()
    if not folder.is_dir():
        pytest.skip("needs the public data in SEMSIM_RDF_DATA or ../shared/data: see docs/data.md")
    return folder


@pytest.fixture(scope="session")
def ontologies():
    return PROJECT / "ontologies"


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEMSIM_RDF_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return failing_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return failing_if_skipped_in_ci((yield))


def failing_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr}"
    return report


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run the command in a scratch folder, and check its exit code.

    It runs in this process, which saves the second that a new one takes to start.
    """

    def run(*arguments, code=0):
        streams = [io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2)]
        monkeypatch.setattr(sys, "argv", ["semsim-rdf", *map(str, arguments)])
        with (
            chdir(tmp_path),
            redirect_stdout(streams[0]),
            redirect_stderr(streams[1]),
            pytest.raises(SystemExit) as ended,
        ):
            cli.main()
        for stream in streams:
            stream.seek(0)
        result = subprocess.CompletedProcess(arguments, ended.value.code or 0, *(it.read() for it in streams))
        assert (result.returncode, "Traceback" in result.stderr) == (code, False), result.stderr
        return result

    return run


@pytest.fixture
def run_in_new_process(tmp_path):
    """Like `run`, for a test that changes what a process reads only once, such as its imports or certificates."""

    def run(*arguments, code=0):
        command = [sys.executable, "-m", "semsim_rdf", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)
        assert (result.returncode, "Traceback" in result.stderr) == (code, False), result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def classifier():
    """The default classifier of definitions, whose encoder may have to be downloaded."""
    pytest.importorskip("xgboost", reason="needs the extra `text`")
    from semsim_rdf.definitions import Classifier, encoder

    try:
        encoder.open_encoder(encoder.DEFAULT_ENCODER)
    except SemsimError:
        pytest.skip(f"needs the model {encoder.DEFAULT_ENCODER}")
    return Classifier.load()
