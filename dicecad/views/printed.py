"""Pieces as they stand in their files, in the colours of their parts, on a bed."""

from functools import lru_cache

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from dicecad.mesh import Floats, Mesh, unit
from dicecad.printing.beds import Area, Bed
from dicecad.printing.piece import Piece
from dicecad.printing.plates import Placed
from dicecad.views.lighting import PAPER
from dicecad.views.raster import rasterise

_BED, _GRID, _DEAD, _TOWER = "#4a5058", "#5b626b", "#8c4a45", "#4a7f68"
_GRID_MM = 10
_LAMP = unit((-0.45, 0.55, 0.7))  # right, up, towards the eye
_ELEVATIONS = (50, 14, -55)  # degrees: from above, from the side for fins, and from below for a lid's name
_TURN = 24
_PANEL = 480, 440  # pixels


def _axes(elevation: float, turn: float) -> Floats:
    """Rows: right, up, towards the eye. The view is parallel, so every copy of a piece looks the same."""
    (rise, level), (sine, cosine) = (
        (np.sin(angle), np.cos(angle)) for angle in np.radians([elevation, turn])
    )
    right, away, up = np.array([(cosine, sine, 0), (-sine, cosine, 0), (0, 0, 1)])
    return np.array([right, rise * away + level * up, rise * up - level * away])


def piece_picture(piece: Piece) -> Image.Image:
    """From above, from the side and from below."""
    width, height = _PANEL
    canvas = Image.new("RGB", (len(_ELEVATIONS) * width, height), PAPER)
    (left, front), (right, back) = piece.bounds[:, :2] + np.array([[-2], [2]])
    for index, elevation in enumerate(_ELEVATIONS):
        axes = _axes(abs(elevation), _TURN)
        if elevation < 0:  # it is turned over, as in the hand
            axes *= (-1, 1, -1)
        panel = _scene([(piece, np.zeros(3))], (left, front, right, back), [], axes, _PANEL)
        canvas.paste(panel, (index * width, 0))
    return canvas


def plate_picture(placed: Placed, bed: Bed, tower: Area | None = None) -> Image.Image:
    """With the bed's dead corners in red, and the room for a prime tower in green."""
    patches = [(area, _DEAD) for area in bed.dead] + ([(tower, _TOWER)] if tower else [])
    return _scene(placed, (0, 0, bed.width_mm, bed.depth_mm), patches, _axes(58, 0), (1400, 1100))


def _scene(
    placed: Placed, floor: Area, patches: list[tuple[Area, str]], axes: Floats, size: tuple[int, int]
) -> Image.Image:
    flat = axes[:2].T * (1, -1)  # to the picture, whose rows run downwards
    seen = np.vstack([_corners(floor), *(_box(piece.bounds) + at for piece, at in placed)]) @ flat
    scale = float((0.94 * np.array(size) / np.ptp(seen, axis=0)).min())
    origin = np.array(size) / 2 - scale * (seen.min(axis=0) + seen.max(axis=0)) / 2
    canvas = Image.new("RGB", (2 * size[0], 2 * size[1]), PAPER)
    if axes[2, 2] > 0:
        _draw_bed(canvas, floor, patches, 2 * scale * flat, 2 * origin)
    canvas = canvas.reduce(2)
    sprite_of = lru_cache(64)(lambda piece: _sprite(piece, axes, scale))
    for piece, at in sorted(
        placed, key=lambda one: float((one[0].bounds.mean(axis=0) + one[1])[:2] @ axes[2, :2])
    ):
        sprite, corner = sprite_of(piece)
        x, y = np.rint(origin + scale * at @ flat + corner).astype(int).tolist()
        canvas.paste(sprite, (x, y), sprite)
    return canvas


def _corners(area: Area) -> Floats:
    left, front, right, back = area
    return np.array([(left, front, 0), (right, front, 0), (right, back, 0), (left, back, 0)], float)


def _box(bounds: Floats) -> Floats:
    return np.asarray(np.stack(np.meshgrid(*bounds.T), axis=-1).reshape(-1, 3))


def _draw_bed(
    canvas: Image.Image, floor: Area, patches: list[tuple[Area, str]], flat: Floats, origin: Floats
) -> None:
    pen, (left, front, right, back) = ImageDraw.Draw(canvas), floor
    lines = [(x, front, x, back) for x in np.arange(left, right, _GRID_MM)[1:]]
    lines += [(left, y, right, y) for y in np.arange(front, back, _GRID_MM)[1:]]
    for area, colour in [(floor, _BED), *((line, _GRID) for line in lines), *patches]:
        pen.polygon((origin + _corners(area) @ flat).ravel().tolist(), colour, colour)


def _sprite(piece: Piece, axes: Floats, scale: float) -> tuple[Image.Image, Floats]:
    """Its picture, and where that picture's top left corner is, in pixels from the piece's origin."""
    mesh = Mesh.joined(part.mesh for part in piece.parts)
    paints = np.repeat(
        [ImageColor.getrgb(part.colour) for part in piece.parts],
        [len(part.mesh.triangles) for part in piece.parts],
        axis=0,
    )
    corners = (mesh.vertices @ axes.T * scale)[mesh.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    shown = normals[:, 2] > 1e-12
    light = 0.35 + 0.65 * np.maximum(unit(normals[shown]) @ _LAMP, 0)
    light *= _depth_cue(corners[shown, 0] / scale, normals[shown])
    colours = np.repeat(((30 + 0.86 * paints[shown]) * light[:, None])[:, None], 3, axis=1)
    points = corners[shown] * (1, -1, 1)
    corner = np.floor(points[..., :2].min(axis=(0, 1)))
    points[..., :2] -= corner
    width, height = np.ceil(points[..., :2].max(axis=(0, 1))).astype(int).tolist()
    return rasterise(points, colours, (width + 1, height + 1)), corner


def _depth_cue(points: Floats, normals: Floats) -> Floats:
    """For each triangle, less light the further it lies below others that face the same way.

    Each is given by a point of it, in mm, and a normal whose length is in proportion to its area.
    The floor of a mark or a pocket would otherwise look just like the surface round it.
    """
    areas = np.linalg.norm(normals, axis=1)
    normals = normals / areas[:, None]
    levels = (normals * points).sum(axis=1)
    _, groups = np.unique(np.rint(normals * 1000) @ (1, 3e3, 9e6), return_inverse=True)
    means = np.bincount(groups, levels * areas) / np.bincount(groups, areas)
    return np.asarray(np.interp(levels - means[groups], (-10, -0.5, 0, 1), (0.5, 0.62, 0.9, 1)))
