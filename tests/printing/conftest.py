import subprocess

import pytest


@pytest.fixture
def slicer(program):
    """Run PrusaSlicer, for what it prints."""

    def run(*arguments):
        done = subprocess.run([program("prusa-slicer"), *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
