"""What the parts of one open page share: the session, the choice of face, and where errors are shown."""

from collections.abc import Callable
from typing import Any

from nicegui import ui

from dicecad.api.document import Document, KeyPath
from dicecad.api.edits import Edit, die_path
from dicecad.api.preview import DiePreview
from dicecad.errors import DiceError, Problem
from dicecad.studio.session import Session, Shown

_MOST_PROBLEMS = 6


def sentence(problem: Problem) -> str:
    return f"{problem.what[:1].upper()}{problem.what[1:]} {problem.remedy}".strip()


class Page:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.tab = "Face"
        self.face: int | None = None  # as listed; None is the die's highest
        self.part = 0
        self.browsing = False  # the gallery is open over the document
        self.choices: dict[str, Any] = {}  # of controls that are no part of the layout
        self._slots: dict[str, ui.label] = {}
        self._views: list[tuple[ui.element, tuple[str, ...], Callable[[], object]]] = []

    @property
    def document(self) -> Document:
        assert self.session.document
        return self.session.document

    @property
    def shown(self) -> Shown | None:
        return self.session.dice[self.session.focus] if self.session.dice else None

    @property
    def preview(self) -> DiePreview | None:
        return self.shown.preview if self.shown else None

    @property
    def die(self) -> KeyPath:
        try:
            return die_path(self.document.layout, self.session.focus)
        except DiceError:  # the text is not YAML just now, and the last good dice are on show
            return "dice", self.session.focus

    @property
    def face_index(self) -> int:
        assert self.preview
        return (
            self.face if self.face is not None and self.face in self.preview.faces else self.preview.best_face
        )

    def value(self, path: KeyPath) -> Any:
        """As it is typed in the layout. None if it is not, or if the text is not YAML."""
        try:
            return self.document.layout.get(path)
        except DiceError:
            return None

    def set(self, path: KeyPath, value: Any, control: str, typing: bool = False) -> None:
        self.edit(lambda layout: layout.set(path, value), control, typing)

    def edit(self, change: Edit, control: str, typing: bool = False) -> bool:
        """While a control is being typed in, this page's controls are not drawn again."""
        return self.session.edit(change, control, self.tell if typing else None)

    def follow(self, owner: ui.element, update: Callable[[], object], *topics: str) -> None:
        """Call `update` now, and on these topics for as long as the element is on the page."""
        self.listen(owner, update, *topics)
        update()

    def listen(self, owner: ui.element, update: Callable[[], object], *topics: str) -> None:
        self._views.append((owner, topics, update))

    def region(
        self,
        draw: Callable[[], None],
        *topics: str,
        subject: Callable[[], object] | None = None,
        classes: str = "stack",
    ) -> None:
        """An element that is drawn afresh on these topics; with a `subject`, only when that has changed."""
        box, drawn = ui.element().classes(classes), object()

        def redraw() -> None:
            nonlocal drawn
            if subject:
                before, drawn = drawn, subject()
                if drawn == before:
                    return
            with box.clear():
                draw()

        self.follow(box, redraw, *topics)

    def tell(self, topic: str) -> None:
        """The session's topics, and this page's own: "face" and "tab" when another is chosen."""
        if topic == "die":
            self.face, self.part = None, 0
        for owner, topics, update in list(self._views):
            if topic in topics and not owner.is_deleted:
                update()
        self._views = [view for view in self._views if not view[0].is_deleted]
        self._show_errors()

    def error_slot(self, control: str) -> None:
        """Put the place for this control's errors here."""
        self._slots[control] = ui.label().classes("error").props("role=alert")

    def error_banner(self) -> None:
        """Put here the place for errors whose control is not in sight, or that none caused."""
        self._banner = ui.label().classes("error banner").props("role=alert")

    def _show_errors(self) -> None:
        self._slots = {control: slot for control, slot in self._slots.items() if not slot.is_deleted}
        texts: dict[ui.label, list[str]] = {label: [] for label in (self._banner, *self._slots.values())}
        for problem, control in self.session.problems[:_MOST_PROBLEMS]:
            if slot := self._slots.get(control):
                texts[slot].append(sentence(problem))
            else:
                where = problem.where.removeprefix(str(self.session.folder)).lstrip("/\\")
                texts[self._banner].append(
                    f"{where}: {problem.what} {problem.remedy}" if where else sentence(problem)
                )
        for label, lines in texts.items():
            label.text = "\n".join(lines)
