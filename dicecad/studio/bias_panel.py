"""How one die would really roll, and making it fair or giving it the odds that are wanted."""

from fractions import Fraction

from nicegui import ui

from dicecad.api.catalogue import key_choices
from dicecad.api.edits import set_weights
from dicecad.studio.controls import Setting, button, field, heading, key_field, note, table
from dicecad.studio.page import Page

_SHOWN = ("label", "likely", "intended", "thrown")  # of the command's columns, those that fit


def bias_panel(page: Page) -> None:
    if not page.shown:
        note("Add a die to begin.")
        return
    heading(f"How {page.shown.name} would roll")
    with ui.element().classes("pairs"):
        key_field(page, Setting("balance", "Balance", key_choices("balance"), "none"), page.die)
        key_field(page, Setting("material.infill", "Infill", usual="solid, or 15%"), page.die)
    page.region(lambda: _chances(page), "dice", "bias")
    heading("The odds that you want")

    def subject() -> object:
        made = page.preview
        return made and (made.request.faces, made.request.weights, made.request.weighting)

    page.region(lambda: _weights(page), "dice", subject=subject)


def _chances(page: Page) -> None:
    shown, session = page.shown, page.session
    if not (shown and shown.preview):
        return
    if not (bias := shown.bias):
        session.throw()
        note("The chances will appear when it has been thrown.")
    else:
        note(bias.verdict, "lead")
        columns, rows = bias.table()
        kept = [n for n, name in enumerate(columns) if name.removeprefix(">").startswith(_SHOWN)]
        table([columns[n] for n in kept], ([row[n] for n in kept] for row in rows))
        note(bias.heavy_side, "")
        if bias.causes:
            table(*bias.causes_table())
        for line in filter(None, [bias.balancing, *(bias.measured.advice if bias.measured else ())]):
            note(line, "")
        for warning in bias.warnings:
            note(warning, "warning")
        note(f"From {bias.throws:,} simulated throws, and not from real ones.")
    for line in shown.preview.notes:
        note(line)


def _spelt(weight: Fraction) -> str:
    """1.3 and not 13/10, but 1/3."""
    decimal = f"{float(weight):g}"
    return decimal if Fraction(decimal) == weight else str(weight)


def _weights(page: Page) -> None:
    if not page.preview:
        return
    die, path = page.preview.request, page.die
    weights = [_spelt(weight) for weight in die.weights or [Fraction(1)] * len(die.faces)]

    def solve(wanted: list[str] | None) -> None:
        page.edit(lambda layout: set_weights(layout, path, wanted, way["chosen"]), "weights")

    note(
        "A weight for each face, in any proportion. The die is reshaped, loaded or relabelled to throw them."
    )
    with ui.element().classes("weights"):
        for index, face in enumerate(die.faces):
            box = ui.input(f"Weight of {face.label or 'blank'}", value=weights[index]).props("dense outlined")
            box.on_value_change(lambda event, index=index: weights.__setitem__(index, event.value or "0"))
    way = {"chosen": None if die.weighting in ("none", "auto") else die.weighting}
    ways = tuple(one for one in key_choices("weighting") if one not in ("none", "auto"))
    field(
        Setting("weighting", "By changing its", ways, "whichever serves"),
        way["chosen"],
        lambda one: way.update(chosen=one),
    )
    with ui.element().classes("row"):
        button("Solve", lambda: solve(weights), main=True)
        if die.weights:
            button("Remove the weights", lambda: solve(None))
    page.error_slot("weights")
