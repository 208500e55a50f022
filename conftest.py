"""Runs the example scenarios through the plugin of this tree."""

import os
import tempfile

import pytest

pytest_plugins = ["pytest_pawl"]


def pytest_configure(config: pytest.Config) -> None:
    # All tests share one cache of builds, which is not the user's. Workers inherit the folder.
    if not hasattr(config, "workerinput"):
        cache = tempfile.TemporaryDirectory(prefix="pawl-")
        config.add_cleanup(cache.cleanup)
        os.environ["XDG_CACHE_HOME"] = cache.name
