"""Editing one face: its label, icon or drawing, and the place, size and colour of each part."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

from nicegui import ui

from dicecad.api.document import LayoutText
from dicecad.api.edits import FaceEditor
from dicecad.errors import DiceError
from dicecad.studio.choosers import choose_font, choose_icon, uploader
from dicecad.studio.controls import Setting, button, field, heading, icon_button, note
from dicecad.studio.page import Page

_PLACES = ("centre", "top", "bottom", "left", "right", "top-left", "top-right", "bottom-left", "bottom-right")
_OF_PART = (
    Setting("scale", "Scale", usual="fitted"),
    Setting("rotate", "Turn, degrees", usual="0"),
    Setting("offset", "Right, up in mm", usual="0, 0"),
    Setting("at", "Place", _PLACES, "automatic"),
    Setting("colour", "Colour", "colour", "the die's ink"),
    Setting("count", "Copies, as pips", usual="1"),
    Setting("style", "Shown as", ("pips", "text", "braille"), "automatic"),
    Setting("depth", "Depth, mm", usual="the die's"),
    Setting("raised", "Raised", "switch", "false"),
    Setting("invert", "Invert the drawing", "switch", "false"),
)
_VALUE = Setting("value", "The face counts for", usual="its number")


class FaceCanvas(ui.element, component="face.js"):
    """Emits `pick` with a part, and `move` with a part and how far it went right and up."""


def face_panel(page: Page) -> None:
    def subject() -> object:
        """Not the model, or else each new one would take the label away from under the user's fingers."""
        made = page.preview
        if made and page.face not in made.faces:
            page.face = made.best_face  # it stays chosen when another label becomes the highest
        return page.face, page.part, made and (len(made.request.faces), made.usual_faces)

    page.region(lambda: _editor(page), "dice", "face", subject=subject)


def _editor(page: Page) -> None:
    if not page.preview:
        note("The die will appear here once it can be made.")
        return
    index = page.face_index
    editor = FaceEditor(page.die, index, page.preview.usual_faces)
    try:
        parts = editor.parts(page.document.layout)
    except DiceError:
        note("Mend the layout's error, and this face can be edited again.")
        return
    part = page.part = min(page.part, len(parts) - 1)

    def edit(change: Callable[[LayoutText], LayoutText], key: str, typing: bool = False) -> None:
        page.edit(change, slot(key), typing)

    def slot(key: str) -> str:
        return str((*page.die, index, part, key))

    def show(key: str, what: str) -> None:
        edit(partial(editor.show, part=part, key=key, what=what), "text", typing=key == "text")

    def choose(number: int) -> None:
        page.part = number
        page.tell("face")

    def move(number: int, right: float, up: float) -> None:
        face = page.preview.faces.get(index) if page.preview else None
        if not (ink := next((ink for ink in (face.inks if face else ()) if ink.part == number), None)):
            return
        change = partial(editor.move, part=number, by=(right, up), offset=ink.offset, scale=ink.scale)
        page.edit(change, str((*page.die, index, number, "offset")), typing=True)
        if number != part:
            choose(number)
        else:
            page.tell("moved")

    def add() -> None:
        page.part = len(parts)
        edit(editor.add_part, "text")

    heading(f"Face {index + 1} of {page.shown.name if page.shown else ''}")
    canvas = FaceCanvas().classes("canvas")
    canvas.on("pick", lambda event: choose(int(event.args))).on("move", lambda event: move(*event.args))
    with ui.element().classes("row"):
        for number, keys in enumerate(parts if len(parts) > 1 else ()):
            chip = button(f"{number + 1}: {editor.name_of(keys)[:16]}", partial(choose, number))
            chip.props["aria-pressed"] = number == part
        button("Add a part", add, "add")
        if len(parts) > 1:
            icon_button(
                "delete", "Remove this part", lambda: edit(partial(editor.remove_part, part=part), "text")
            )

    drawing = editor.drawing_of(parts[part])
    label = Setting("text", "Label", "text", f"now the drawing {drawing}" if drawing else "blank")
    field(label, None if drawing else parts[part].get("text"), lambda text: show("text", text or ""))
    with ui.element().classes("row"):
        button("Icon", lambda: choose_icon(page, partial(show, "icon")), "interests")
        upload = uploader(
            page, "Drawing or picture", ".svg,.png,.jpg,.jpeg", slot("text"), partial(show, "file")
        )
        button(
            "Font",
            lambda: choose_font(page, lambda font: set_key("font", font or None, False)),
            "text_fields",
        )
    page.error_slot(slot("text"))
    page.error_slot(slot("font"))

    def set_key(key: str, value: Any, typing: bool = True) -> None:
        edit(partial(editor.set, part=None if key == "value" else part, key=key, value=value), key, typing)

    def settings() -> None:
        keys = editor.parts(page.document.layout)[part] | {"value": editor.value(page.document.layout)}
        for setting in (*_OF_PART, _VALUE):
            with ui.element().classes("field"):
                field(setting, keys.get(setting.key), partial(set_key, setting.key))
                page.error_slot(slot(setting.key))

    page.region(settings, "moved", classes="pairs")

    def redraw() -> None:
        if (made := page.preview) and (face := made.faces.get(index)):
            shown = {"box": face.box, "outline": face.outline, "inks": [asdict(ink) for ink in face.inks]}
            canvas.props.update(shown | {"colour": made.colour, "chosen": part, "upload": upload.id})

    page.follow(canvas, redraw, "dice")
