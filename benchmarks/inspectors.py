"""Checks on a written file by programs other than ours. The soak and the tests share them."""

import re
import subprocess
from pathlib import Path

import trimesh

_REPAIRS = (
    "Total disconnected facets",
    "Degenerate facets",
    "Edges fixed",
    "Facets removed",
    "Facets added",
    "Facets reversed",
    "Backwards edges",
    "Normals fixed",
)


def admesh_repairs(path: Path, admesh: str = "admesh") -> dict[str, int]:
    """What admesh had to mend in an STL; empty if nothing."""
    report = subprocess.run([admesh, path], capture_output=True, text=True, check=True).stdout
    counts = {name: int(re.search(rf"{name}\s*:\s*(\d+)", report)[1]) for name in _REPAIRS}
    return {name: count for name, count in counts.items() if count}


def scene_in(path: Path) -> trimesh.Scene:
    # An STL's corners have to be joined. The other formats keep touching parts apart by their topology.
    return trimesh.load_scene(path, process=path.suffix == ".stl")


def trimesh_faults(path: Path) -> list[str]:
    """What trimesh finds wrong with each mesh of an STL, 3MF or GLB; empty if nothing."""
    return scene_faults(scene_in(path))


def scene_faults(scene: trimesh.Scene) -> list[str]:
    faults = [] if scene.geometry else ["empty"]
    for mesh in scene.geometry.values():
        tests = {
            "open": mesh.is_watertight,
            "miswound": mesh.is_winding_consistent,
            "inside out": mesh.volume > 0,
            "degenerate": mesh.nondegenerate_faces().all(),
        }
        faults += [fault for fault, passed in tests.items() if not passed]
    return faults
