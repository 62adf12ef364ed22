"""Setting marks into a blank without a boolean of the whole.

Each mark lies within one flat face and clear of all others. So the die's surface is the blank's, with holes
in its faces, and in each hole the part of a tool that is behind the face, or before it if the mark is raised.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from manifold3d import triangulate

from dicecad.errors import CheckError
from dicecad.marks.mark import Mark
from dicecad.mesh import Floats, Ints, Mesh
from dicecad.shapes.blank import Blank
from dicecad.shapes.polygons import cross_2d

_IN_PLANE_MM = 1e-5  # above the error in a polyhedron's corners, and below the first step of any rounded edge
_OVERLAP_MM2 = 1e-6


class _Lining(NamedTuple):
    """The surface that one copy of a tool leaves, in its spot's frame."""

    mesh: Mesh  # open along its rims
    rims: list[Ints]  # the vertices round each hole that it needs in the face, as `triangulate` takes them


def stitched(blank: Blank, marks: Sequence[Mark]) -> Mesh:
    """The blank with these marks."""
    meshes, count = [blank.mesh], len(blank.mesh.vertices)
    holes: dict[int, list[Ints]] = {}
    for mark in marks:
        lining = _lining(mark.relief.tool, mark.relief.raised)
        for shift in mark.relief.repeats:
            meshes.append(lining.mesh.moved(shift).transformed(mark.spot.frame.matrix))
            holes.setdefault(mark.spot.facet, []).extend(rim + count for rim in lining.rims)
            count += len(lining.mesh.vertices)
    whole = Mesh.joined(meshes)
    kept, faces = np.ones(len(whole.triangles), bool), []
    for facet, frame in {mark.spot.facet: mark.spot.frame for mark in marks}.items():
        level = np.abs((blank.mesh.vertices - frame.origin) @ frame.normal) < _IN_PLANE_MM
        flat = np.flatnonzero(level[blank.mesh.triangles].all(axis=1))
        kept[flat] = False
        rings = [*_borders(blank.mesh.triangles[flat]), *holes[facet]]
        outlines = [np.ascontiguousarray(frame.to_plane(whole.vertices[ring])) for ring in rings]
        triangles = triangulate(outlines)
        a, b, c = np.concatenate(outlines)[triangles.T]
        if cross_2d(b - a, c - a).min() < -_OVERLAP_MM2:
            raise CheckError("its marks overlap.", "Please report the layout as a fault in dicecad.")
        faces.append(np.concatenate(rings)[triangles])
    return _compact(whole.vertices, np.concatenate([whole.triangles[kept], *faces]))


@lru_cache(maxsize=256)
def _lining(tool: Mesh, raised: bool) -> _Lining:
    part = Mesh.of(tool.manifold().trim_by_plane((0, 0, 1 if raised else -1), 0))
    in_face = (np.abs(part.vertices[:, 2]) < _IN_PLANE_MM)[part.triangles].all(axis=1)
    surface = Mesh(part.vertices, part.triangles[~in_face])
    rims = list(_borders(part.triangles[in_face]))
    return _Lining(surface, rims) if raised else _Lining(surface.flipped(), [rim[::-1] for rim in rims])


def _borders(triangles: Ints) -> Iterator[Ints]:
    """The loops of vertices round a patch of triangles, which run as its triangles do."""
    edges = {edge for a, b, c in triangles.tolist() for edge in ((a, b), (b, c), (c, a))}
    following = {start: end for start, end in sorted(edges) if (end, start) not in edges}
    while following:
        loop = [next(iter(following))]
        while (vertex := following.pop(loop[-1])) != loop[0]:
            loop.append(vertex)
        yield np.array(loop)


def _compact(vertices: Floats, triangles: Ints) -> Mesh:
    """Without the vertices that lay within a face."""
    used = np.zeros(len(vertices), bool)
    used[triangles] = True
    return Mesh(vertices[used], (np.cumsum(used) - 1)[triangles])
