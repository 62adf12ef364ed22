"""Making a boolean's result fit to be rounded to float32."""

import numpy as np

from dicecad.mesh import Mesh

# Of the largest coordinate. Rounding moves a corner by up to 6e-8 of it, which must not turn a triangle over.
_THINNEST = 1e-6


def cleaned(mesh: Mesh, extent_mm: float = 0) -> Mesh:
    """The mesh without the needles that a cut through a corner, or along a line of text, can leave.

    `extent_mm` is how far from the origin it will be placed, if that is more than its own size.
    """
    size = float(np.ptp(mesh.bounds, axis=0).max())
    thinnest = _THINNEST * max(size, extent_mm / 4)
    for margin in (3, 6, 12, 24):
        if mesh.heights.min() > thinnest:
            break
        mesh = Mesh.of(mesh.manifold().with_precision(margin * thinnest / size).remove_degenerates())
    return mesh
