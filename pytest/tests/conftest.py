"""Runs the `pawl` that the environment variable PAWL names, as a user would."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support import ROOT, TARGETS, Pawl

# Examples may share the `pawl` fixture, as each writes all the files that it reads.
settings.register_profile(
    "pawl",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("pawl")


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for the whole run, whatever the number of xdist workers."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def environment(shared_folder):
    inherited = {name: value for name, value in os.environ.items() if name != "CC"}
    return inherited | {"XDG_CACHE_HOME": str(shared_folder / "cache")}


@pytest.fixture(scope="session")
def program():
    return Path(os.environ.get("PAWL", ROOT / "build/tools/pawl")).resolve()


@pytest.fixture
def pawl(program, environment, tmp_path):
    return Pawl(program, tmp_path, environment)


@pytest.fixture(params=TARGETS)
def target(request):
    return request.param


@pytest.fixture(params=["gcc", "clang"])
def compiler(request, pawl):
    """Makes `pawl` build with each compiler in turn."""
    pawl.environment = pawl.environment | {"CC": request.param}
    return request.param
