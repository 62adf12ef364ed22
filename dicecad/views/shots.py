"""Pictures of dice on a table: one die from two corners, and a whole set."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from dicecad.mesh import Floats
from dicecad.views.poses import best_side, opposite_corners
from dicecad.views.skin import Skin
from dicecad.views.studio import Camera, backdrop, draw_die, draw_shadow, placed

_LENS = 6  # the camera's distance over the width of what it sees: a long lens, as for product shots
_ELEVATION = math.radians(48)
_TURNS = (24, -16, 12, -24, 18, -10)  # degrees, so that a row does not look drilled


def corners_picture(skin: Skin, side: int = 440) -> Image.Image:
    """Two squares: the die from one corner, and from the opposite one."""
    canvas = Image.new("RGB", (2 * side, side), backdrop([skin]))
    blank, reach = skin.solid.blank, _reach(skin)
    for index, stance in enumerate(opposite_corners(blank)):
        pose = stance.pose(blank)
        camera = Camera(stance.elevation, 4 * _LENS * reach, 0.38 * side / reach)
        seen = camera.project(placed(blank.mesh.vertices, pose))[:, :2]
        x, y = np.multiply((index + 0.49, 0.46), side) - (seen.min(axis=0) + seen.max(axis=0)) / 2
        camera = replace(camera, centre=(x, y))
        draw_shadow(canvas, skin, pose, camera)
        draw_die(canvas, skin, pose, camera)
    return canvas


def set_picture(skins: Sequence[Skin], size: tuple[int, int] | None = None) -> Image.Image:
    """The dice in rows, to one scale, each with its highest label up."""
    width, height = size or ((1400, 700) if len(skins) > 3 else (1000, 500))
    poses = _laid_out(skins, width / height)
    points = np.concatenate(
        [placed(s.solid.blank.mesh.vertices, p) for s, p in zip(skins, poses, strict=True)]
    )
    camera = Camera(_ELEVATION, _LENS * np.ptp(points, axis=0).max())
    seen = camera.project(points)[:, :2]
    scale = (np.multiply((0.86, 0.76), (width, height)) / np.ptp(seen, axis=0)).min()
    x, y = (0.495 * width, 0.485 * height) - scale * (seen.min(axis=0) + seen.max(axis=0)) / 2
    camera = replace(camera, scale=scale, centre=(x, y))
    canvas = Image.new("RGB", (width, height), backdrop(skins))
    for draw in (draw_shadow, draw_die):
        for skin, pose in zip(skins, poses, strict=True):
            draw(canvas, skin, pose, camera)
    return canvas


def _reach(skin: Skin) -> float:
    return float(np.linalg.norm(skin.mesh.vertices, axis=1).max())


def _laid_out(skins: Sequence[Skin], aspect: float) -> list[Floats]:
    """A pose for each die, from the back row to the front, in rows that fill a picture of this shape."""
    poses, boxes = [], []
    for index, skin in enumerate(skins):
        blank = skin.solid.blank
        poses.append(best_side(blank, _TURNS[index % len(_TURNS)]).pose(blank))
        seen = placed(blank.mesh.vertices, poses[-1]) @ Camera(_ELEVATION, 1).axes[:2].T
        boxes.append((seen.min(axis=0), seen.max(axis=0)))
    low, high = np.array(boxes).transpose(1, 0, 2)
    gap = 0.2 * np.mean(high - low)
    count = max(1, math.floor(math.sqrt(len(skins) / aspect) + 0.55))
    rows = [len(skins) - 1 - row[::-1] for row in np.array_split(np.arange(len(skins)), count)[::-1]]
    top = 0.0
    for row in rows:
        widths = high[row, 0] - low[row, 0] + gap
        lefts = np.cumsum(widths) - widths - (widths.sum() - gap) / 2
        line = top - high[row, 1].max()
        for index, left in zip(row, lefts, strict=True):
            poses[index][:2, 3] = left - low[index, 0], line / math.sin(_ELEVATION)
        top = line + low[row, 1].min() - gap / 3
    for pose in poses:
        pose[1, 3] -= top / 2 / math.sin(_ELEVATION)
    return poses
