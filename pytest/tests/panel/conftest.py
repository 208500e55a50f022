"""Opens `pawl panel` in a real window under Xvfb."""

import pytest

from window import Window, virtual_display


@pytest.fixture(scope="session", autouse=True)
def _is_built(program):
    assert program.with_name("pawl-panel").exists(), "build Pawl with -Dpanel=enabled"


@pytest.fixture(scope="session")
def display(tmp_path_factory):
    # SDL loads D-Bus and never shuts it down.
    known_leaks = tmp_path_factory.mktemp("panel") / "leaks"
    known_leaks.write_text("leak:libdbus-1.so\n")
    with virtual_display() as variables:
        yield variables | {"LSAN_OPTIONS": f"suppressions={known_leaks}:print_suppressions=0"}


@pytest.fixture
def panel(pawl, display):
    """Opens windows, each of which must close cleanly."""
    windows = []

    def open_window(*arguments):
        command = [pawl.program, "panel", *arguments]
        windows.append(Window(command, pawl.folder, pawl.environment | display))
        return windows[-1]

    yield open_window
    assert [window.close() for window in windows] == [0] * len(windows)
