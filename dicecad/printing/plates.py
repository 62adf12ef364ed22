"""Laying pieces out on as many beds as they need."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dicecad.errors import InputError
from dicecad.mesh import Floats
from dicecad.printing.pieces import Piece

GAP_MM = 4.0  # between pieces
MARGIN_MM = 5.0  # round the bed, for a skirt
MAX_PIECES = 10_000
MAX_PLATE_TRIANGLES = 10_000_000  # a 500 MB STL; a plate that would hold more spills onto the next


class Bed(NamedTuple):
    width_mm: float
    depth_mm: float


def bed_in(text: str) -> Bed:
    """The bed in text such as 220x220, or 180 for a square one."""
    side = r"(\d{1,4}(?:\.\d+)?)\s*(?:mm)?"
    match = re.fullmatch(rf"\s*{side}(?:\s*[x×*]\s*{side})?\s*", text, re.IGNORECASE)
    if not match:
        raise InputError(f'"{text}" is not the size of a bed.', "Give width x depth in mm, such as 220x220.")
    return Bed(float(match[1]), float(match[2] or match[1]))


@dataclass
class _Plate:
    """Filled in rows from the front. The deepest pieces come first, so each row is as deep as its first."""

    placed: list[tuple[Piece, Floats]] = field(default_factory=list)
    x: float = 0
    y: float = 0
    back: float = -GAP_MM
    right: float = 0
    triangles: int = 0

    def take(self, piece: Piece, bounds: Floats, room: Floats) -> bool:
        width, depth = (bounds[1] - bounds[0])[:2]
        x, y = (self.x, self.y) if self.x + width <= room[0] else (0, self.back + GAP_MM)
        triangles = self.triangles + sum(len(part.mesh.triangles) for part in piece.parts)
        if width > room[0] or y + depth > room[1] or triangles > MAX_PLATE_TRIANGLES:
            return False
        self.placed.append((piece, np.array([x - bounds[0, 0], y - bounds[0, 1], 0])))
        self.x, self.y, self.triangles = x + width + GAP_MM, y, triangles
        self.right, self.back = max(self.right, x + width), max(self.back, y + depth)
        return True

    def centred_on(self, bed: Bed) -> list[tuple[Piece, Floats]]:
        shift = np.array([bed.width_mm - self.right, bed.depth_mm - self.back, 0]) / 2
        return [(piece, at + shift) for piece, at in self.placed]


def lay_out(pieces: Sequence[Piece], bed: Bed) -> list[list[tuple[Piece, Floats]]]:
    """Each plate's pieces with their shifts (3,), centred on a bed whose front left corner is the origin."""
    room = np.array(bed) - 2 * MARGIN_MM
    bounds = {piece: piece.bounds for piece in set(pieces)}
    plates = [_Plate()]
    for piece in sorted(pieces, key=lambda piece: -round(float(np.ptp(bounds[piece][:, 1])), 2)):
        if not plates[-1].take(piece, bounds[piece], room):
            plates.append(_Plate())
            if not plates[-1].take(piece, bounds[piece], room):
                width, depth = np.ceil(np.ptp(bounds[piece], axis=0)[:2] + 2 * MARGIN_MM)
                raise InputError(
                    f'"{piece.name}" does not fit on a bed of {bed.width_mm:g} x {bed.depth_mm:g} mm.',
                    f"It needs {width:g} x {depth:g}. Use a larger bed, or lower size.",
                )
    return [plate.centred_on(bed) for plate in plates]
