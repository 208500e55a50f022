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
def environment():
    return {name: value for name, value in os.environ.items() if name != "CC"}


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
