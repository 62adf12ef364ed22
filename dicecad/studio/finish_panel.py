"""Making the files, and seeing and downloading them."""

from functools import partial
from typing import Any
from urllib.parse import quote

from nicegui import run, ui

from dicecad.api.downloads import Downloads, zipped
from dicecad.api.printers import BEDS
from dicecad.errors import DiceError
from dicecad.studio.controls import button, heading, note
from dicecad.studio.page import Page

_FORMATS = {"stl": "STL", "3mf": "3MF, with colours", "glb": "GLB, for games"}
_SLICERS = {"prusa": "PrusaSlicer", "bambu": "Bambu Studio or OrcaSlicer"}
_EXTRAS = {"fins": "Masters on fins", "mould": "A mould", "box": "A box"}


def finish_panel(page: Page) -> None:
    session = page.session
    options: dict[str, Any] = page.choices.setdefault(
        "build", {"formats": "stl", "slicer": "prusa", "bed": ""}
    )

    def option(key: str, value: object) -> None:
        options[key] = value
        session.cancel("files")
        session.downloads.pop("files", None)
        session.tell("files", "status")

    def select(key: str, label: str, choices: dict[str, str]) -> None:
        made = ui.select(
            choices, label=label, value=options[key], on_change=lambda event: option(key, event.value)
        )
        made.props("dense outlined options-dense")

    def make() -> None:
        session.make(
            "files", {key: value for key, value in options.items() if value} | {"printer": session.printer}
        )

    heading("Your printer")
    with ui.element().classes("pairs"):
        printers = {"filament": "Filament", "resin": "Resin"}
        kind = ui.select(printers, label="Printer", value=session.printer).props(
            "dense outlined options-dense"
        )
        kind.on_value_change(lambda event: session.inspect(event.value))
        select("bed", "Plates for", {"": "No plates"} | {name: bed.title for name, bed in BEDS.items()})
        select("formats", "Format", _FORMATS)
        select("slicer", "3MF for", _SLICERS)
    with ui.element().classes("row"):
        for key, label in _EXTRAS.items():
            ui.checkbox(
                label, value=bool(options.get(key)), on_change=lambda event, key=key: option(key, event.value)
            )
    with ui.element().classes("row"):
        buttons = [
            button("Make the files", make, "print", main=True),
            button("Report", lambda: session.make("report", {"printer": session.printer})),
            button("Handout", lambda: session.make("handout", {"handout": True})),
        ]
    for kind_of_job in ("files", "report", "handout"):
        page.error_slot(kind_of_job)

    def results() -> None:
        for one in buttons:
            one.enabled = session.design is not None
        if session.design is None and "build" not in session.jobs:
            note("There are no files while the layout has an error.")
        for made in session.downloads.values():
            _listing(page, made)

    page.region(results, "files", "dice")
    with ui.expansion("The layout's text").props("dense").classes("source"):
        text = ui.label().classes("yaml")
        page.follow(text, lambda: text.set_text(page.document.layout.text), "files")
        button("Download the layout", lambda: _download_layout(page))
        page.error_slot("download")


async def _download_layout(page: Page) -> None:
    """As a ZIP, if it has drawings or fonts to go with it."""
    path = page.document.path
    try:
        files = page.document.portable()
    except DiceError as error:
        page.session.complain("download", error.problems, "download")
        return
    page.session.complain("download", ())
    if len(files) == 1:
        ui.download.content(files[path.name], path.name)
    else:
        await _download_zip(files, f"{path.stem}-layout.zip")


async def _download_zip(files: dict[str, bytes], name: str) -> None:
    ui.download.content(await run.io_bound(zipped, files) or b"", name)


def _listing(page: Page, made: Downloads) -> None:
    for warning in made.warnings:
        note(warning, "warning")
    for line in made.notes:
        note(line, "")
    with ui.element().classes("files"):
        for name, data in made.files.items():
            address = f"file/{quote(name, safe='')}"
            if name.endswith(".png"):
                ui.element("img").props.update({"src": f"{address}?{id(made)}", "alt": name})
                note(name.removesuffix(".printed.png"))
                continue
            with ui.element().classes("row spread"):
                link = ui.link(name, address)
                link.props["download"] = name
                if name.endswith(".html"):
                    ui.link("Open", address, new_tab=True).props["aria-label"] = f"Open {name}"
                note(f"{len(data) / 1e6:.1f} MB" if len(data) > 1e5 else f"{len(data) / 1e3:.0f} kB")
    if len(made.files) > 2:
        button(
            "Download all as a ZIP",
            partial(_download_zip, made.files, f"{page.document.path.stem}.zip"),
            "download",
        )
