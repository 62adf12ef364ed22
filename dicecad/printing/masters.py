"""Variants of a die for mould making: with bumpers on its edges, and as an undersized blank."""

import numpy as np
from manifold3d import CrossSection, JoinType

from dicecad.errors import InputError
from dicecad.mesh import Floats, Mesh
from dicecad.shapes.blank import Frame
from dicecad.shapes.edges import EDGE_STYLES, Softening
from dicecad.shapes.make import edges_of
from dicecad.shapes.polyhedron import Polyhedron
from dicecad.shapes.spots import compass
from dicecad.solid.csg import marked
from dicecad.solid.solid import Solid

_FOOT_MM = 0.2  # how far a bumper reaches onto the flat, so that it has a hold even on a sharp edge
_SMALLEST_WINDOW_MM2 = 4.0  # anything less, such as a strip of a coin's rim, is left under the bumper


def flat_of(points: Floats, frame: Frame) -> CrossSection:
    """The outline of those points (n, 3) of a convex solid that lie in a face's plane."""
    level = points[(points - frame.origin) @ frame.normal > -1e-4]
    return CrossSection.hull_points(np.ascontiguousarray(frame.to_plane(level), np.float64)).simplify(0.01)


def with_bumpers(solid: Solid) -> tuple[Mesh, Mesh]:
    """The body with ribs that stand proud along every edge, and its convex hull.

    It is an enlarged blank with a window sunk to each true face, so sanding the ribs flush gives the die.
    """
    blank, height = solid.blank, solid.resolved.master.bumpers
    grown = Mesh(blank.mesh.vertices * (1 + height / blank.distances.min()), blank.mesh.triangles)
    windows = []
    for normal, distance in zip(blank.normals, blank.distances, strict=True):
        frame = compass(normal, distance)
        window = flat_of(blank.mesh.vertices, frame).offset(-_FOOT_MM, JoinType.Miter)
        if window.area() > _SMALLEST_WINDOW_MM2:
            clear_of = 2 * height * distance / blank.distances.min()
            windows.append(Mesh.of(window.extrude(clear_of)).transformed(frame.matrix))
    framed = grown.manifold() - Mesh.joined(windows).manifold() if windows else grown.manifold()
    return marked(framed, solid.marks, solid.voids), grown


def undersized(solid: Solid, play: float = 0) -> Mesh:
    """The blank with an even layer taken off all round, to be cast inside a clear shell.

    With `play`, it is the hollow that is that much larger all round.
    """
    die, blank, layer = solid.resolved, solid.blank, solid.resolved.master.undersize
    if layer > blank.distances.min() - 0.5:
        remedy = f"Lower master.undersize to under {blank.distances.min() - 0.5:.1f}."
        raise InputError(f"taking {layer:g} mm off every face leaves no blank.", remedy, die.where("master"))
    layer -= play
    whole, radius = Polyhedron(blank.normals, blank.distances - layer), blank.radius_mm - layer
    style, radius = edges_of(die.form, radius)
    return EDGE_STYLES[style](Softening(whole, whole.shrunk(radius), radius, die.tolerance))
