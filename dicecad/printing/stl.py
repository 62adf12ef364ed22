"""STL files, which hold float32 corners and no topology."""

import io

import numpy as np
from stl import Mode
from stl.mesh import Mesh as StlMesh

from dicecad.mesh import Floats, Mesh

_TITLE = "dicecad"


class _Timeless(StlMesh):
    def get_header(self, name: object) -> str:
        """Without numpy-stl's time of day, so that the same die gives the same bytes."""
        return f"{_TITLE}, millimetres".ljust(80, "\0")  # admesh prints it as a C string


def stl_bytes(mesh: Mesh, text: bool = False) -> bytes:
    """The mesh as a binary STL, or as an ASCII one."""
    corners = mesh.vertices.astype(np.float32)[mesh.triangles]
    # From the corners as rounded, since that is what a checker compares a normal with.
    normals = np.cross(*(corners[:, 1:] - corners[:, :1]).astype(float).swapaxes(0, 1))
    data = np.zeros(len(corners), StlMesh.dtype)
    data["vectors"] = corners
    data["normals"] = normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
    file = io.BytesIO()
    mode = Mode.ASCII if text else Mode.BINARY
    _Timeless(data, calculate_normals=False, speedups=False).save(_TITLE, file, mode, update_normals=False)
    return file.getvalue()


def stl_corners(data: bytes) -> Floats:
    """The corners (m, 3, 3) of the file's triangles."""
    return np.asarray(
        StlMesh.from_file(_TITLE, calculate_normals=False, fh=io.BytesIO(data), speedups=False).vectors
    )
