import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_outside_the_checkout_builds_the_sicherman_pair(source, tmp_path, program):
    def run(*command, **more):
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | more, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    pip, site = (sys.executable, "-m", "pip", "-q"), tmp_path / "site"
    # The dependencies and the build back end are those already installed, so nothing is downloaded.
    alone = ("--no-deps", "--no-build-isolation", "--no-index")
    if source == "wheel":
        run(*pip, "wheel", *alone, ROOT)
        package = next(tmp_path.glob("*.whl"))
    else:
        program("git")
        if not (ROOT / ".git").exists():
            pytest.skip("this is not a git checkout")
        package = f"git+{ROOT.as_uri()}"
    run(*pip, "install", *alone, "--target", site, package)

    installed = {"PYTHONPATH": str(site), "PYTHONDONTWRITEBYTECODE": "1"}
    before = set(site.rglob("*"))
    found = run(
        sys.executable, "-c", "import dicecad; print(dicecad.load('sicherman').origin.file)", **installed
    )
    assert Path(found.strip()).is_relative_to(site)
    run(sys.executable, "-m", "dicecad", "build", "sicherman", **installed)
    assert {path.name for path in (tmp_path / "output" / "sicherman").iterdir()} == {"low.stl", "high.stl"}
    assert set(site.rglob("*")) == before  # so the install may be read-only
