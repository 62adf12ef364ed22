"""The preview's table of dice, in viser."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import viser
from PIL.ImageColor import getrgb
from viser.transforms import SO3

from dicecad.mesh import Floats, Ints
from dicecad.views.live import Model
from dicecad.views.poses import SET_ELEVATION, laid_out
from dicecad.views.skin import shell
from dicecad.views.studio import backdrop

_UNITS_PER_MM = 0.05  # viser's camera is made for scenes a few units across
_FIELD = np.radians(28)  # from the top of the view to the bottom
_REFRAME = 1.4  # a smaller change in the set's size leaves the camera where the user put it
_MARKER = (230, 30, 120)
_VOID = (40, 120, 220)
_GLASSY = 0.25  # the body's opacity while one looks inside


class _Shown(NamedTuple):
    model: Model
    frame: viser.FrameHandle
    body: viser.MeshHandle


class Scene:
    """Sends the browser only the dice that have changed. Users' names never become names of nodes."""

    def __init__(self, server: viser.ViserServer) -> None:
        self._server = server
        self._shown: dict[str, _Shown] = {}
        self._nodes = 0
        self._opacity: float | None = None
        self._backdrop, self._span = "", 0.0
        scene = server.scene
        # Plain lamps and no shadows keep it quick where the browser has no graphics card.
        scene.configure_environment_map(None)
        scene.configure_default_lights(False)
        scene.add_light_ambient("/ambient", intensity=0.75)
        scene.add_light_directional("/key", intensity=2.3, position=(-5, -4, 9))
        scene.add_light_directional("/fill", intensity=0.9, position=(6, 4, -3))

    def show(self, models: Mapping[str, Model]) -> None:
        if not models:
            return
        poses = laid_out([model.skin.solid.blank for model in models.values()])
        self._aim(models, poses)
        with self._server.atomic():
            for name, shown in list(self._shown.items()):
                if models.get(name) is not shown.model:
                    self._shown.pop(name).frame.remove()
            for (name, model), pose in zip(models.items(), poses, strict=True):
                if name not in self._shown:
                    self._shown[name] = self._added(model)
                frame = self._shown[name].frame
                frame.wxyz, frame.position = SO3.from_matrix(pose[:, :3]).wxyz, pose[:, 3] * _UNITS_PER_MM
            if (colour := backdrop(model.skin for model in models.values())) != self._backdrop:
                self._backdrop = colour
                self._server.scene.set_background_image(np.full((2, 2, 3), getrgb(colour), np.uint8), "png")

    def see_inside(self, wanted: bool) -> None:
        self._opacity = _GLASSY if wanted else None
        for shown in self._shown.values():
            shown.body.opacity = self._opacity

    def _added(self, model: Model) -> _Shown:
        self._nodes += 1
        scene, node, skin = self._server.scene, f"/die-{self._nodes}", model.skin

        def add(name: str, vertices: Floats, triangles: Ints, colour: tuple[int, ...]) -> viser.MeshHandle:
            return scene.add_mesh_simple(
                f"{node}/{name}",
                vertices * _UNITS_PER_MM,
                triangles,
                color=np.array(colour, np.uint8),
                cast_shadow=False,
                receive_shadow=False,
            )

        frame = scene.add_frame(node, show_axes=False)
        outside, ink = shell(skin, inked=False), shell(skin, inked=True)
        body = add("body", outside.vertices, outside.triangles, getrgb(skin.colours[0]))
        body.opacity = self._opacity
        if len(ink.triangles):
            add("ink", ink.vertices, ink.triangles, getrgb(skin.colours[1]))
        for index, void in enumerate(skin.solid.voids):
            add(f"void-{index}", void.vertices, void.triangles, _VOID)

        # The centre of mass: a ball, and three needles through it that show outside the die.
        centre, (low, high) = model.mass.centre_mm, skin.mesh.bounds
        size = float((high - low).min())
        ends = centre + np.stack(
            [np.diag(low - centre - size / 8), np.diag(high - centre + size / 8)], axis=1
        )
        scene.add_line_segments(
            f"{node}/needles", ends * _UNITS_PER_MM, _MARKER, thickness=2, thickness_units="screen"
        )
        scene.add_icosphere(
            f"{node}/centre",
            size / 24 * _UNITS_PER_MM,
            _MARKER,
            subdivisions=2,
            position=centre * _UNITS_PER_MM,
        )
        return _Shown(model, frame, body)

    def _aim(self, models: Mapping[str, Model], poses: list[Floats]) -> None:
        """Point every camera at the whole set, if that has changed much in size."""
        boxes = [m.skin.mesh.transformed(pose).bounds for m, pose in zip(models.values(), poses, strict=True)]
        corners = np.concatenate(boxes) * _UNITS_PER_MM
        middle = (corners.min(axis=0) + corners.max(axis=0)) / 2
        span = float(np.linalg.norm(np.ptp(corners, axis=0)))
        if 1 / _REFRAME < self._span / span < _REFRAME:
            return
        self._span = span
        middle[0] += span / 5  # clear of the panel on the right
        away = np.array([0, -np.cos(SET_ELEVATION), np.sin(SET_ELEVATION)]) * 0.55 * span / np.tan(_FIELD / 2)
        cameras: list[Any] = [client.camera for client in self._server.get_clients().values()]
        for camera in (self._server.initial_camera, *cameras):
            camera.position = middle + away
            camera.look_at = middle
            camera.fov = _FIELD
