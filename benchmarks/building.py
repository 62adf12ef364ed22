"""One die and one set as whole processes, and how quickly the command answers."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bare import size_of
from harness import Ratio, cost, dicecad

HERE = Path(__file__).parent
BARE = (sys.executable, HERE / "bare.py")


def tutorial_layout(folder: str, count: int) -> Path:
    """The dice that `bare.py COUNT` makes."""
    lines = ["defaults:", "  faces: {+x: 6, -x: 5, +y: 4, -y: 7, +z: 2, -z: 9}", "dice:"]
    for size in map(size_of, range(count)):
        radius = round(size / 10, 6)
        marks = json.dumps({"radius": radius, "depth": radius, "spacing": size / 4})
        lines.append(f"- {{size: {size}, edges: {{style: cylinder, radius: {radius}}}, marks: {marks}}}")
    path = Path(folder) / f"tutorial-{count}.yaml"
    path.write_text("\n".join(lines))
    return path


def measure() -> list[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        one, bare = dicecad("build", tutorial_layout(folder, 1), repeats=9), cost(BARE, repeats=9)
        (Path(folder) / "bad.yaml").write_text("dice: [{faces: 1..6, sise: 16}]")
        answers = {
            "--help": dicecad("--help", repeats=20),
            "list": dicecad("list", repeats=20),
            "a layout error": dicecad("build", Path(folder) / "bad.yaml", repeats=20, status=2),
        }
        imports = cost([sys.executable, "-c", "import typer, pydantic, ruamel.yaml"], repeats=20)
    ratios = [
        Ratio("tutorial die II / the bare script", one.wall_s, bare.wall_s, at_most=3),
        Ratio("its memory / 200 MB", one.peak_mb, 200, at_most=1, unit="MB"),
        Ratio("build rpg / tutorial die II", dicecad("build", "rpg").wall_s, one.wall_s, at_most=3),
        *(
            Ratio(f"{what} / the bare imports", took.wall_s, imports.wall_s, at_most=2)
            for what, took in answers.items()
        ),
        *_marks(),
    ]
    if npm := shutil.which("npm"):
        subprocess.run([npm, "install", "--no-package-lock", "--silent"], cwd=HERE / "openscad", check=True)
        openscad = cost(["node", HERE / "openscad" / "run.mjs"], repeats=3)
        ratios.append(
            Ratio(
                "OpenSCAD (WebAssembly) / dicecad, tutorial die II", openscad.wall_s, one.wall_s, at_least=2
            )
        )
    else:
        print("npm is not installed, so OpenSCAD was not measured.", file=sys.stderr)
    return ratios


def _marks() -> list[Ratio]:
    """The time for each mark, less the start-up that a blank die also pays. All marks have two digits."""

    def each_ms(faces: int) -> float:
        labels = ",".join(str(10 + index % 90) for index in range(faces))
        keys = (
            "build",
            "standard",
            "--set",
            "claims=",
            "--set",
            f"shape=d{faces}",
            "--set",
            f"faces={labels}",
        )
        marked, blank = dicecad(*keys, repeats=7), dicecad(*keys, "--set", "marks=none", repeats=7)
        return 1000 * (marked.cpu_s - blank.cpu_s) / faces

    smallest = each_ms(12)
    return [
        Ratio(f"each mark of a d{faces} / of a d12", each_ms(faces), smallest, at_most=1.25, unit="ms")
        for faces in (60, 120)
    ]
