"""The page as a whole: the bar, the gallery or the workbench, and the questions about saving."""

from pathlib import Path

from nicegui import ui
from nicegui.events import KeyEventArguments

from dicecad.api.document import NameTakenError
from dicecad.errors import DiceError
from dicecad.studio.bias_panel import bias_panel
from dicecad.studio.controls import button, heading, icon_button, named, note
from dicecad.studio.dice_list import dice_list
from dicecad.studio.die_panel import die_panel
from dicecad.studio.face_panel import face_panel
from dicecad.studio.finish_panel import finish_panel
from dicecad.studio.gallery import gallery
from dicecad.studio.odds_panel import odds_panel
from dicecad.studio.page import Page, sentence
from dicecad.studio.session import Session
from dicecad.studio.stage import stage

PANELS = {
    "Face": face_panel,
    "Die": die_panel,
    "Odds": odds_panel,
    "Bias": bias_panel,
    "Finish": finish_panel,
}
_STYLE = Path(__file__).with_name("studio.css")
_KEYBOARD = Path(__file__).with_name("keyboard.js")


def show(session: Session) -> None:
    page = Page(session)
    ui.add_css(_STYLE)
    ui.add_head_html(f"<script>{_KEYBOARD.read_text('utf-8')}</script>")
    dialogs = ui.element()
    ui.keyboard(lambda event: _shortcut(page, dialogs, event), ignore=[], repeating=False)
    _bar(page, dialogs)
    _questions(page)
    page.error_banner()

    def subject() -> object:
        return None if page.browsing else session.document

    def draw() -> None:
        page.face, page.part = None, 0
        (_workbench if subject() else gallery)(page)

    page.region(draw, "layout", "view", subject=subject, classes="body")
    page.tell("status")
    session.listeners.append(page.tell)
    ui.context.client.on_delete(lambda: session.listeners.remove(page.tell))


def _workbench(page: Page) -> None:
    with ui.element().classes("workbench"):
        with named(ui.element("nav").classes("dice"), "Dice"):
            dice_list(page)
        with ui.element().classes("stage"):
            stage(page)
        with ui.element("aside").classes("panel"):

            def choose(name: str) -> None:
                page.tab = name
                page.tell("tab")

            with ui.tabs().props("no-caps dense") as tabs:
                for name in PANELS:
                    ui.tab(name)
            page.follow(tabs, lambda: tabs.set_value(page.tab), "tab")
            tabs.on_value_change(lambda event: choose(str(event.value)))
            page.region(lambda: PANELS[page.tab](page), "layout", "die", "tab", classes="stack contents")


def _bar(page: Page, dialogs: ui.element) -> None:
    session, dark = page.session, ui.dark_mode(None)

    def browse() -> None:
        page.browsing = not page.browsing
        page.tell("view")

    async def other_theme() -> None:
        dark.value = not await ui.run_javascript("Quasar.Dark.isActive", timeout=10)

    with ui.element("header").classes("bar"):
        heading("dicecad", 1)
        with ui.element().classes("title"):
            name, state = ui.label().classes("name"), note("")
        with ui.element().classes("job"):
            spinner = ui.spinner(size="1.2em", color=None)
            status = note("").props("role=status")
            cancel = button("Cancel", session.stop)
            resume = button("Resume", session.resume)
        with ui.element().classes("actions"):
            undo = icon_button("undo", "Undo", lambda: _step(page, back=True))
            redo = icon_button("redo", "Redo", lambda: _step(page, back=False))
            opener = icon_button("folder_open", "New or open", browse)
            icon_button("contrast", "Light or dark", other_theme)
            save = button("Save", lambda: _save(page, dialogs), main=True)
        progress = named(ui.element().classes("progress").props("role=progressbar"), "Progress")

    def update() -> None:
        document, job = session.document, next(iter(session.jobs.values()), None)
        name.text = document.path.name if document else ""
        state.text = "" if not document else "Not saved" if document.changed else "Saved"
        status.text = (
            f"{job.title}…" if job else "Stopped" if session.stopped else "Ready" if document else ""
        )
        spinner.visible = cancel.visible = progress.visible = job is not None
        resume.visible = session.stopped
        progress.style(f"width: {100 * job.done if job and job.done else 4:.0f}%")
        for control in (undo, redo, opener, save):
            control.visible = document is not None
        undo.enabled, redo.enabled = (
            bool(document and document.can_undo),
            bool(document and document.can_redo),
        )

    page.follow(name, update, "status")


def _step(page: Page, back: bool) -> None:
    document = page.document
    if document.can_undo if back else document.can_redo:
        document.undo() if back else document.redo()
        page.session.changed()


def _shortcut(page: Page, dialogs: ui.element, event: KeyEventArguments) -> None:
    if event.action.keydown and (event.modifiers.ctrl or event.modifiers.meta) and page.session.document:
        if (key := event.key.name.lower()) == "s":
            _save(page, dialogs)
        elif key in ("y", "z"):
            _step(page, back=key == "z" and not event.modifiers.shift)


def _questions(page: Page) -> None:
    def settle(mine: bool) -> None:
        page.document.settle(mine)
        page.session.changed()

    def drop_overrides() -> None:
        page.document.overrides = ()
        page.session.changed()

    with ui.element().classes("question").props("role=alert") as conflict:
        clash = ui.label()
        button("Keep mine", lambda: settle(True))
        button("Load the file", lambda: settle(False))
    with ui.element().classes("question") as overridden:
        settings = ui.label()
        button("Drop it", drop_overrides)

    def update() -> None:
        document = page.session.document
        conflict.visible = bool(document and document.theirs is not None)
        overridden.visible = bool(document and document.overrides)
        if document:
            clash.text = f"{document.path.name} was changed elsewhere, and you have unsaved changes here."
            settings.text = (
                f"{', '.join(document.overrides)} is laid over the layout, and outranks the controls."
            )

    page.follow(conflict, update, "status")


def _save(page: Page, dialogs: ui.element) -> None:
    """A layout that has no file yet, or whose file has changed, is asked about first."""
    document = page.document

    def attempt(name: str | None, replace: bool = False) -> DiceError | None:
        before = document.path, document.layout
        try:
            earlier = document.save(name, replace)
        except DiceError as error:
            return error
        if before == (document.path, document.layout):  # so a long solve goes on, and the files stay
            page.session.tell("status")
        else:
            page.session.changed()
        if earlier:
            with dialogs:
                ui.notify(f"The file that was there is kept as {earlier.name}.")
        return None

    def confirm(replace: bool = False) -> None:
        if error := attempt(name.value or "dice", replace):
            told.text, replacing.visible = sentence(error.problems[0]), isinstance(error, NameTakenError)
        else:
            dialog.close()

    first = attempt(None) if document.saved is not None else None
    if document.saved is not None and first is None:
        return
    with dialogs.clear(), ui.dialog(value=True) as dialog, ui.card().classes("dialog"):
        heading("Save the layout", 2)
        note(f"In {document.path.parent}")
        name = ui.input("File name", value=document.path.name).props("dense outlined autofocus")
        name.on("keydown.enter", lambda: confirm())
        told = ui.label(sentence(first.problems[0]) if first else "").classes("error").props("role=alert")
        with ui.element().classes("row"):
            button("Save here", confirm, main=True)
            replacing = button("Replace it", lambda: confirm(replace=True))
            replacing.visible = isinstance(first, NameTakenError)
            button("Not now", dialog.close)
