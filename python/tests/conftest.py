import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import polyad_build


def pytest_sessionstart():
    # A job that a shell runs in the background ignores Ctrl-C, and some tests wait for one.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    polyad_build.build_library(polyad_build.PACKAGE, "-buildvcs=false")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(polyad_build.PACKAGE.parent))


@pytest.fixture
def x():
    """A nonnegative 12×10×8 tensor of rank 3, with a little noise."""
    random = np.random.default_rng(1)
    factors = [random.random((size, 3)) ** 2 for size in (12, 10, 8)]
    return np.einsum("ir,jr,kr->ijk", *factors) + 0.01 * random.random((12, 10, 8))


@pytest.fixture
def command():
    """Run the command, and return its JSON."""

    def run(line):
        words = [sys.executable, "-m", "polyad", *line.split(), "--json"]
        return json.loads(subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout)

    return run


@pytest.fixture
def script():
    """Run a program in a process of its own, and return its output."""

    def run(source):
        Path("script.py").write_text(source)
        return subprocess.run([sys.executable, "script.py"], check=True, stdout=subprocess.PIPE, timeout=120).stdout

    return run


@pytest.fixture
def shared_data():
    folder = polyad_build.ROOT.parent / "shared" / "data"
    if not folder.is_dir() and "CI" not in os.environ:
        pytest.skip("the data sets are not beside the clone")
    return folder
