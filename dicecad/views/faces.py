"""Every marked face of a die, flat and upright, to one scale."""

import math

import numpy as np
from PIL import Image

from dicecad.shapes.blank import Frame
from dicecad.views.lighting import backdrop, facing, lit
from dicecad.views.raster import rasterise
from dicecad.views.skin import Skin

_WIDTH = 800  # pixels, as the picture of two corners
_SMALLEST_TILE = 96  # pixels: a die with many faces gets a wider sheet instead
_LARGEST_TILE = 150
_ALIKE = 1e-6  # cosines this close are equal by symmetry
_MARGIN = 0.12  # of a face's size


def _frames(skin: Skin) -> dict[int, Frame]:
    """Each labelled facet with the frame of its first label, in the order of the die's `faces`."""
    frames: dict[int, Frame] = {}
    for place in sorted(skin.solid.resolved.places, key=lambda place: place.index):
        for spot in place.spots:
            frames.setdefault(spot.facet, spot.frame)
    return frames


def sheet_picture(skin: Skin, zoom: float = 1) -> Image.Image:
    """Each face seen square on, with its share of the edges round it."""
    normals = skin.solid.blank.normals
    # A strip along the middle of an edge goes to both faces, or else it would leave them lopsided.
    lean = np.where(skin.inked, 2, np.einsum("ij,ij->i", skin.flat, normals[skin.facets]))
    # A sphere's triangles do not divide neatly among faces.
    on_ball = skin.solid.resolved.form.edge_style == "ball"
    faces, extents = [], []
    for facet, frame in _frames(skin).items():
        square_on = skin.flat @ normals[facet]
        chosen = (skin.facets == facet) | (np.abs(square_on - lean) < _ALIKE)
        if on_ball:
            chosen &= skin.inked | (square_on > 1 - _ALIKE)
        points = skin.mesh.vertices[skin.mesh.triangles[chosen].ravel()]
        corners = (points @ (frame.matrix[:, :3] * (1, -1, 1))).reshape(-1, 3, 3)
        chosen[chosen] = shown = facing(corners)
        corners = corners[shown]
        low, high = np.array([(axis.min(), axis.max()) for axis in corners.T]).T
        faces.append((corners - (low + high) / 2, lit(skin, chosen, frame.matrix[:, :3].T)))
        extents.append((high - low)[:2])
    extent = np.max(extents, axis=0)
    margin = _MARGIN * math.sqrt(extent.prod())
    cell = extent + margin
    columns = _columns(len(faces), cell[0] / cell[1])
    area = math.sqrt(cell.prod())
    scale = max(
        zoom * min(_WIDTH / (columns * cell[0] + margin), _LARGEST_TILE / area), _SMALLEST_TILE / area
    )
    width, height = np.ceil(cell * scale).astype(int)
    border = round(margin * scale / 2)
    rows = math.ceil(len(faces) / columns)
    canvas = Image.new("RGB", (columns * width + 2 * border, rows * height + 2 * border), backdrop([skin]))
    for index, (corners, colours) in enumerate(faces):
        tile = rasterise(corners * scale + (width / 2, height / 2, 0), colours, (width, height))
        row, column = divmod(index, columns)
        canvas.paste(tile, (border + column * width, border + row * height), tile)
    return canvas


def _columns(count: int, aspect: float) -> int:
    """For a sheet about twice as wide as it is tall, with a full last row if that can be had."""
    ideal = math.sqrt(2 * count / aspect)
    return min(range(1, count + 1), key=lambda n: abs(math.log(n / ideal)) + 0.4 * bool(count % n))
