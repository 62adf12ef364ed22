"""Making a boolean's result fit to be rounded to float32."""

import numpy as np
from manifold3d import Manifold

from dicecad.mesh import Mesh

# Of the mesh's extent. Rounding moves a corner by up to 6e-8 of it, which must not turn a triangle over.
_THINNEST = 1e-6


def cleaned(solid: Manifold) -> Mesh:
    """The mesh, without the needle-thin triangles that a cut through a corner or along a baseline leaves."""
    mesh = Mesh.of(solid)
    for precision in (3, 6, 12, 24):
        if mesh.heights.min() > _THINNEST * np.ptp(mesh.bounds, axis=0).max():
            break
        mesh = Mesh.of(mesh.manifold().with_precision(precision * _THINNEST).remove_degenerates())
    return mesh
