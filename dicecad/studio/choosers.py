"""Dialogs in which a shape, an icon or a font is chosen from pictures, and uploads."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from inspect import isawaitable
from pathlib import Path

from nicegui import ui
from nicegui.events import UploadEventArguments

from dicecad.api.catalogue import shapes
from dicecad.api.document import MAX_UPLOAD_BYTES
from dicecad.api.icons import find_icons
from dicecad.api.samples import font_families, font_sample
from dicecad.errors import DiceError, Problem
from dicecad.studio.controls import button, heading, icon_button, named, note, picture, tile
from dicecad.studio.page import Page

Choose = Callable[[str], None]

_EMIT_TILE = (
    "({ target }) => (tile => tile && emit(tile.getAttribute('aria-label')))(target.closest('.tile'))"
)
_MOST_SHOWN = 40
_TO_BEGIN = (
    "sword shield skull heart star fire lightning-bolt crown paw water leaf target key eye anchor bomb"
)


@contextmanager
def _dialog(page: Page, title: str, choose: Choose) -> Iterator[Choose]:
    """Yields what to call with the choice."""
    with ui.context.client.content, ui.dialog(value=True) as dialog, ui.card().classes("dialog wide"):
        named(dialog, title).on("hide", dialog.delete)
        page.listen(dialog, dialog.close, "layout", "die")  # the die that it was opened for may be gone

        def chosen(name: str) -> None:
            dialog.close()
            choose(name)

        with ui.element().classes("row spread"):
            heading(title, 2)
            icon_button("close", "Close", dialog.close)
        yield chosen


def uploader(page: Page, text: str, suffixes: str, control: str, take: Callable[[str], object]) -> ui.upload:
    """A button that asks for a file, and gives `take` the path that names it in the layout."""

    async def received(event: UploadEventArguments) -> None:
        upload.reset()
        try:
            page.session.complain("upload", ())
            taken = take(page.document.upload(event.file.name, await event.file.read()))
            if isawaitable(taken):
                await taken
        except DiceError as error:
            page.session.complain("upload", error.problems, control)

    def rejected() -> None:
        remedy = f"Use {suffixes.replace(',', ', ')}, of up to {MAX_UPLOAD_BYTES / 1e6:g} MB."
        page.session.complain("upload", (Problem("that file cannot be used.", remedy),), control)

    upload = ui.upload(
        auto_upload=True, max_file_size=MAX_UPLOAD_BYTES, on_upload=received, on_rejected=rejected
    )
    upload.props(f'accept="{suffixes}"').classes("unseen")
    # In the browser, since only a click there may open the file dialog.
    opens = f"() => getElement({upload.id}).$refs.qRef.pickFiles()"
    button(text, lambda: None, "upload").on("click", js_handler=opens)
    return upload


def choose_shape(page: Page, choose: Choose) -> None:
    with _dialog(page, "Choose a shape", choose) as chosen, ui.element().classes("cards small"):
        for shape in shapes():
            if "points" not in shape["takes"]:  # it has no picture until it is given some
                with tile(shape["name"], partial(chosen, shape["name"]), "card"):
                    picture(f"sample/shape/{shape['name']}")
                    ui.label(shape["name"]).classes("name")
                    note(shape["description"] if shape["fair"] else f"{shape['description']}; not fair")


def choose_icon(page: Page, choose: Choose) -> None:
    def search(word: str) -> None:
        with found.clear():
            for name in (names := find_icons(word)[:_MOST_SHOWN] if word.strip() else _TO_BEGIN.split()):
                with tile(name, None, "card ink"):
                    picture(f"sample/icon/{name}")
                    note(name)
            if not names:
                note("No icon has a name like that.")

    with _dialog(page, "Pick an icon", choose) as chosen:
        box = ui.input("Search the icons", on_change=lambda event: search(event.value or ""))
        box.props("dense outlined autofocus debounce=250")
        found = ui.element().classes("cards icons")
        # Heard here, since a tile may be replaced by the search while its click is on the way.
        found.on("click", lambda event: chosen(str(event.args)), js_handler=_EMIT_TILE)
        search("")


async def choose_font(page: Page, choose: Choose) -> None:
    """An uploaded font joins the top of the list, so it too is seen before it is used."""
    session = page.session

    def search() -> None:
        word = (box.value or "").casefold()
        fonts = sorted(enumerate(session.fonts), key=lambda pair: -pair[0] * Path(pair[1]).is_absolute())
        fonts = [(number, font) for number, font in fonts if word in Path(font).name.casefold()]
        with found.clear():
            with tile("The usual font", partial(chosen, ""), "font"):
                ui.label("The usual font")
            for number, font in fonts[:_MOST_SHOWN]:
                with tile(Path(font).name, partial(chosen, font), "font ink"):
                    ui.label(Path(font).name)
                    picture(f"sample/font/{number}")
            if len(fonts) > _MOST_SHOWN:
                note(f"Search to see the other {len(fonts) - _MOST_SHOWN}.")

    async def uploaded(path: str) -> None:
        await session.others.run(font_sample, path)
        session.fonts += [path] * (path not in session.fonts)
        if not found.is_deleted:
            box.value = ""
            search()

    with _dialog(page, "Choose a font", choose) as chosen:
        with ui.element().classes("row"):
            box = ui.input("Search the fonts", on_change=search).props(
                "dense outlined autofocus debounce=250"
            )
            uploader(page, "Upload a font", ".ttf,.otf,.ttc,.woff,.woff2", "font-upload", uploaded)
        page.error_slot("font-upload")
        with ui.element().classes("stack") as found:
            note("Looking for fonts…")
    session.fonts = session.fonts or await session.others.run(font_families)
    if not found.is_deleted:
        search()
