import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from semsim_rdf import SemsimError

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=2000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

PROJECT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def data():
    """The folder of public data, which is not part of the project."""
    folder = PROJECT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data in ../shared/data")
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
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip fails in CI: {report.longrepr}"
    return report


@pytest.fixture
def run(tmp_path):
    """Run the command in a scratch folder, and check its exit code."""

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
