"""Runs Pawl's scenarios and searches as pytest tests, and drives firmware from Python."""

from pytest_pawl.errors import BadInput, Failed, Failure
from pytest_pawl.exploration import Explorer, Search
from pytest_pawl.firmware import Firmware, Task
from pytest_pawl.launcher import Launcher

__all__ = ["BadInput", "Explorer", "Failed", "Failure", "Firmware", "Launcher", "Search", "Task"]

pytest_plugins = ["pytest_pawl.plugin"]
