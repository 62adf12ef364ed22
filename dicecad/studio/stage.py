"""The die in three dimensions, and all its faces laid flat."""

from collections.abc import Callable
from functools import partial
from math import hypot

from nicegui import ui
from nicegui.elements import scene  # noqa: F401  # it brings three.js

from dicecad.api.preview import FacePreview, set_warnings
from dicecad.studio.controls import named, note, tile
from dicecad.studio.page import Page, sentence

_MAGNIFICATIONS = (100, 20, 5, 1)  # the first that keeps the centre of mass well inside the die


class Viewer(ui.element, component="viewer.js"):
    """Draws only when something has changed. It emits `pick` with the index of the face that is clicked."""


def flat(face: FacePreview, colour: str) -> str:
    """An SVG drawing. It holds only numbers and colours, and none of the user's text."""
    inks = "".join(f'<path d="{ink.path}" fill="{ink.colour}"/>' for ink in face.inks)
    outline = f'<path class="outline" d="{face.outline}" fill="{colour}"/>'
    return f'<svg viewBox="{" ".join(map(str, face.box))}">{outline}{inks}</svg>'


def stage(page: Page) -> None:
    def select(index: int) -> None:
        page.face, page.part = index, 0
        if page.tab != "Face":
            page.tab = "Face"
            page.tell("tab")
        page.tell("face")

    _model(page, select)
    _sheet(page, select)
    page.region(lambda: _messages(page), "dice", "die")


def _model(page: Page, select: Callable[[int], None]) -> None:
    with ui.element().classes("viewer"):
        viewer = Viewer().on("pick", lambda event: select(int(event.args)))
        caption = ui.label().classes("caption")
        inside = ui.switch("See inside", on_change=lambda: update()).props("dense").classes("inside")

    def update() -> None:
        shown, made = page.shown, page.preview
        if not (shown and made):
            viewer.props["model"], caption.text = None, ""
            return
        offset, face = hypot(*made.offset_mm), made.faces[page.face_index]
        times = next((n for n in _MAGNIFICATIONS if n * offset < made.reach_mm / 2), 1)
        see_inside = inside.value or page.tab == "Bias"
        viewer.props.update(
            {
                "name": shown.name,
                "model": {"url": f"mesh/{shown.token}", "shells": made.shells, "reach": made.reach_mm},
                "spots": made.spots,
                "facing": {"normal": face.normal, "up": face.up},
                "centre": [times * x for x in made.offset_mm] if see_inside else None,
            }
        )
        caption.text = f"{made.shape}, {made.size_mm:g} mm, {made.mass_g:.2f} g. "
        caption.text += f"Centre of mass {1000 * offset:.1f} µm off"
        caption.text += f", drawn {times} times as far." if see_inside and times > 1 else "."

    page.follow(viewer, update, "layout", "dice", "die", "face", "tab")


def _sheet(page: Page, select: Callable[[int], None]) -> None:
    sheet = named(ui.element().classes("sheet").props("role=group"), "All the faces")
    tiles: dict[int, tuple[ui.element, ui.html]] = {}

    def update() -> None:
        shown, made = page.shown, page.preview
        faces = made.faces if made else {}
        if list(tiles) != list(faces):  # otherwise they stay, and so does the keyboard's focus
            tiles.clear()
            with sheet.clear():
                for index in faces:
                    with tile("", partial(select, index), "face") as button:
                        tiles[index] = button, ui.html(sanitize=False)
        too_fine = {index for _, faces in (shown and shown.findings) or () for index in faces}
        for index, (button, drawing) in tiles.items():
            assert made
            drawing.content = flat(made.faces[index], made.colour)
            name = f"Face {index + 1}: {made.faces[index].label or 'blank'}"
            state = {
                "aria-label": f"{name}, too fine" if index in too_fine else name,
                "aria-pressed": index == page.face_index,
                "data-fine": index in too_fine,
            }
            if any(button.props.get(key) != value for key, value in state.items()):
                button.props.update(state)

    page.follow(sheet, update, "layout", "dice", "die", "face")


def _messages(page: Page) -> None:
    shown, made = page.shown, page.preview
    if shown and made:
        previews = [one.preview for one in page.session.dice if one.preview]
        warnings = set_warnings(previews)[previews.index(made)]
        if made.awaits_weights:
            note("This is the die before its weights are solved.")
        for problem in (*warnings, *(problem for problem, _ in shown.findings or ())):
            note(sentence(problem), "warning")
