"""Raised braille, above a ridge that tells the finger which way is up.

The sizes are from the 2010 ADA Standards, 703.3. Braille is read at one size, so it is never scaled to fit.
"""

import math
from collections.abc import Sequence

import numpy as np

from dicecad.marks.domes import dome, domes_at
from dicecad.marks.job import Job
from dicecad.marks.mark import OVERSHOOT_MM, Relief
from dicecad.marks.outlines import filled, prism_moments
from dicecad.mesh import Mesh
from dicecad.shapes.polygons import circle, turn

DOT_RADIUS_MM, DOT_HEIGHT_MM, DOT_PITCH_MM, CELL_PITCH_MM = 0.775, 0.7, 2.4, 6.2
_RIDGE_HALF_WIDTH_MM, _RIDGE_GAP_MM = 0.5, 3.0  # further than a dot's pitch, so it is not read as dots

# As on braille dice, numbers go without the number sign: 1 to 9 and 0 are the letters a to j.
_CELLS = dict(zip("abcdefghijklmnopqrstuvwxyz", "⠁⠃⠉⠙⠑⠋⠛⠓⠊⠚⠅⠇⠍⠝⠕⠏⠟⠗⠎⠞⠥⠧⠺⠭⠽⠵", strict=True))
_CELLS |= dict(zip("1234567890", _CELLS.values(), strict=False))
_CELLS |= {" ": "⠀", ".": "⠲", "-": "⠤", "−": "⠐⠤", "+": "⠐⠖"}


def make_braille(jobs: Sequence[Job]) -> list[Relief]:
    labels = [_dots(job) for job in jobs]
    rows = 1 + max(row for dots in labels for _, row in dots)  # numbers use only the upper two
    return [_relief(job, dots, rows) for job, dots in zip(jobs, labels, strict=True)]


def _dots(job: Job) -> list[tuple[float, int]]:
    """Each dot's x in mm from the label's middle, and its row from the top."""
    cells = "".join(_CELLS.get(letter, letter) for letter in job.face.label.lower())
    if not cells.strip("⠀") or not all("⠀" <= cell <= "⠿" for cell in cells):
        raise job.refusal(
            f'"{job.face.label}" cannot be put into braille dots.',
            "Use digits and the letters a to z, or type the cells themselves, such as ⠼⠁.",
        )
    middle = ((len(cells) - 1) * CELL_PITCH_MM + DOT_PITCH_MM) / 2
    return [
        (index * CELL_PITCH_MM + bit // 3 * DOT_PITCH_MM - middle, bit % 3)
        for index, cell in enumerate(cells)
        for bit in range(6)
        if (ord(cell) - ord("⠀")) >> bit & 1
    ]


def _relief(job: Job, dots: list[tuple[float, int]], rows: int) -> Relief:
    top = ((rows - 1) * DOT_PITCH_MM + _RIDGE_GAP_MM) / 2
    centres = np.array([(x, top - row * DOT_PITCH_MM) for x, row in dots])
    reach = float(np.abs(centres[:, 0]).max()) + 2 * DOT_RADIUS_MM
    ends = circle(_RIDGE_HALF_WIDTH_MM, 16) @ turn(180 / 16)  # so that no corner is on the y axis
    ridge = ends + np.column_stack([np.sign(ends[:, 0]) * reach, np.full(len(ends), -top)])

    rims = (centres[:, None] + circle(DOT_RADIUS_MM, 16)).reshape(-1, 2)
    if (fit := job.fit(np.vstack([ridge, rims]) * job.face.scale)) < 1:
        raise job.refusal(
            f'"{job.face.label}" does not fit in braille, which has one size.',
            f"Shorten the label, or raise size to {math.ceil(job.size_mm / max(fit, 0.01))}.",
        )
    scale, height = job.face.scale, job.depth(DOT_HEIGHT_MM)
    shape = dome(DOT_RADIUS_MM * scale, height, job.die.tolerance, raised=True)
    outline, shifts, moments = domes_at(shape, job.placed(centres * scale))
    ridge = job.placed(ridge * scale)
    bar = Mesh.of(filled([ridge]).extrude(height + OVERSHOOT_MM)).moved((0, 0, -OVERSHOOT_MM))
    moments += prism_moments([ridge], 0, height)
    return Relief(
        "braille",
        (*outline, ridge),
        height,
        Mesh.joined([*map(shape.tool.moved, shifts), bar]),
        moments,
        raised=True,
    )
