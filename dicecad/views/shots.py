"""Pictures of dice on a table: one die from two corners, and a whole set."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from dicecad.views.poses import SET_ELEVATION, laid_out, opposite_corners
from dicecad.views.skin import Skin
from dicecad.views.studio import Camera, backdrop, draw_die, draw_shadow, placed

_LENS = 6  # the camera's distance over the width of what it sees: a long lens, as for product shots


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


def set_picture(
    skins: Sequence[Skin], size: tuple[int, int] | None = None, rows: int | None = None
) -> Image.Image:
    """The dice in rows, to one scale, each with its highest label up."""
    width, height = size or ((1400, 700) if len(skins) > 3 else (1000, 500))
    poses = laid_out([skin.solid.blank for skin in skins], rows)
    points = np.concatenate(
        [placed(s.solid.blank.mesh.vertices, p) for s, p in zip(skins, poses, strict=True)]
    )
    camera = Camera(SET_ELEVATION, _LENS * np.ptp(points, axis=0).max())
    seen = camera.project(np.concatenate([points, points * (1, 1, 0)]))[:, :2]  # with room for shadows
    scale = (np.multiply((0.9, 0.8), (width, height)) / np.ptp(seen, axis=0)).min()
    x, y = (0.495 * width, 0.48 * height) - scale * (seen.min(axis=0) + seen.max(axis=0)) / 2
    camera = replace(camera, scale=scale, centre=(x, y))
    canvas = Image.new("RGB", (width, height), backdrop(skins))
    for draw in (draw_shadow, draw_die):
        for skin, pose in zip(skins, poses, strict=True):
            draw(canvas, skin, pose, camera)
    return canvas


def _reach(skin: Skin) -> float:
    return float(np.linalg.norm(skin.mesh.vertices, axis=1).max())
