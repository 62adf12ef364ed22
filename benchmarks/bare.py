"""Tutorial die II by manifold3d alone, with no layout, check or report: the floor for our speed.

    python benchmarks/bare.py [COUNT]

With a count, it makes that many dice, each a little larger than the last.
"""

import struct
import sys
from pathlib import Path

import numpy as np
from manifold3d import CrossSection, Manifold, OpType

# The fewest segments that keep within dicecad's default tolerance, 0.005 mm, at a radius of 1.6 mm.
EDGE_SEGMENTS, PIP_SEGMENTS = 40, 68

CORNERS = [(-1, -1), (1, 1), (-1, 1), (1, -1)]
SIX = [*CORNERS, (0, -1), (0, 1)]
PIPS = {  # by axis and sign
    (0, 1): SIX,
    (0, -1): [*CORNERS, (0, 0)],
    (1, 1): CORNERS,
    (1, -1): [*SIX, (0, 0)],
    (2, 1): CORNERS[:2],
    (2, -1): [*SIX, (-1, 0), (1, 0), (0, 0)],
}


def size_of(index: int) -> float:
    return round(16 + index / 10_000, 4)


def write_die(size: float, path: Path) -> None:
    radius = size / 10
    square = CrossSection.square((size - 2 * radius,) * 2, center=True).offset(radius, quality=EDGE_SEGMENTS)
    bar = square.extrude(2 * size).translate((0, 0, -size))
    blank = bar ^ bar.rotate((90, 0, 0)) ^ bar.rotate((0, 90, 0))
    ball = Manifold.sphere(radius, PIP_SEGMENTS)
    pips = [
        ball.translate(np.insert(np.multiply(pip, size / 4), axis, sign * size / 2))
        for (axis, sign), face in PIPS.items()
        for pip in face
    ]
    mesh = Manifold.batch_boolean([blank, *pips], OpType.Subtract).translate((0, 0, size / 2)).to_mesh()
    corners = mesh.vert_properties[mesh.tri_verts]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    records = np.zeros(len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    records["normal"] = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    records["corners"] = corners
    path.write_bytes(bytes(80) + struct.pack("<I", len(records)) + records.tobytes())


if __name__ == "__main__":
    for index in range(int(sys.argv[1]) if sys.argv[1:] else 1):
        write_die(size_of(index), Path(f"bare-{index}.stl"))
