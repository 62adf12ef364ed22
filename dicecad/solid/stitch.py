"""Setting marks into a blank without a boolean of the whole.

Each mark lies within one flat face and clear of all others. So the die's surface is the blank's, with holes
in its faces, and in each hole the lining of a mark.
"""

from collections.abc import Sequence

import numpy as np
from manifold3d import triangulate

from dicecad.errors import CheckError
from dicecad.marks.lining import IN_PLANE_MM
from dicecad.marks.mark import Mark
from dicecad.mesh import Floats, Ints, Mesh, loops_round
from dicecad.shapes.blank import Blank
from dicecad.shapes.polygons import cross_2d

_OVERLAP_MM2 = 1e-6


def stitched(blank: Blank, marks: Sequence[Mark]) -> Mesh:
    """The blank with these marks."""
    meshes, count = [blank.mesh], len(blank.mesh.vertices)
    holes: dict[int, list[Ints]] = {}
    for mark in marks:
        lining = mark.relief.lining
        for shift in mark.relief.repeats:
            meshes.append(lining.mesh.moved(shift).transformed(mark.spot.frame.matrix))
            holes.setdefault(mark.spot.facet, []).extend(rim + count for rim in lining.rims)
            count += len(lining.mesh.vertices)
    whole = Mesh.joined(meshes)
    kept, faces = np.ones(len(whole.triangles), bool), []
    corners = np.ascontiguousarray(blank.mesh.triangles.T)
    for facet, frame in {mark.spot.facet: mark.spot.frame for mark in marks}.items():
        level = np.abs(blank.mesh.vertices @ frame.normal - frame.origin @ frame.normal) < IN_PLANE_MM
        flat = np.flatnonzero(level[corners].all(axis=0))
        kept[flat] = False
        rings = [*loops_round(blank.mesh.triangles[flat]), *holes[facet]]
        outlines = [np.ascontiguousarray(frame.to_plane(whole.vertices[ring])) for ring in rings]
        triangles = triangulate(outlines)
        a, b, c = np.concatenate(outlines)[triangles.T]
        if cross_2d(b - a, c - a).min() < -_OVERLAP_MM2:
            raise CheckError("its marks overlap.", "Please report the layout as a fault in dicecad.")
        faces.append(np.concatenate(rings)[triangles])
    return _compact(whole.vertices, np.concatenate([whole.triangles[kept], *faces]))


def _compact(vertices: Floats, triangles: Ints) -> Mesh:
    """Without the vertices that lay within a face."""
    used = np.zeros(len(vertices), bool)
    used[triangles] = True
    return Mesh(vertices[used], (np.cumsum(used) - 1)[triangles])
