"""Coloured triangles to an anti-aliased picture, by scan lines and a depth buffer in numpy.

A compiled rasteriser would take longer to import than this takes to draw a set.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image

from dicecad.mesh import Floats, Ints

# A pixel has four scan lines with one sample on each, this far across: the rotated grid of graphics cards.
_ACROSS = np.array([3, 7, 1, 5]) / 8
_LINES = len(_ACROSS)
_BAND = 128  # lines filled at once, so that the buffers stay in the processor's cache
_DEPTH_STEPS = 2**22  # float32 holds them exactly


class _Spans(NamedTuple):
    """Each triangle's share of each scan line, from the top."""

    lines: Ints
    columns: Ints  # of the first sample
    lengths: Ints
    firsts: Floats  # (n, 4): red, green, blue and nearness at the first sample
    steps: Floats  # (n, 4): their change from one sample to the next


def rasterise(points: Floats, colours: Floats, size: tuple[int, int]) -> Image.Image:
    """An RGBA picture of triangles, clear where there are none.

    `points` (m, 3, 3) holds each corner's x and y in pixels from the top left, and its nearness to the eye.
    `colours` (m, 3, 3) holds each corner's red, green and blue, from 0 to 255.
    """
    width, height = size[0], size[1] * _LINES
    samples = np.zeros((height, width), np.uint32)
    if len(points):
        near = points[..., 2:] - points[..., 2].min()
        near = 8 + near * (_DEPTH_STEPS / max(near.max(), 1e-9))
        corners = np.concatenate([points[..., :2] * (1, _LINES) - (0, 0.5), colours + 0.5, near], axis=2)
        spans = _spans(corners, width, height)
        tops = range(0, height, _BAND)
        cuts = np.searchsorted(spans.lines, [*tops, height])
        for top, band in zip(tops, map(slice, cuts, cuts[1:]), strict=True):
            _fill(samples[top : top + _BAND], top, _Spans._make(column[band] for column in spans))
    return Image.frombytes("RGBa", (width, height), samples.data).reduce((1, _LINES)).convert("RGBA")


def _counting(firsts: Ints, lengths: Ints) -> Ints:
    """Runs of consecutive numbers, laid end to end."""
    return np.asarray(np.arange(lengths.sum()) + np.repeat(firsts + lengths - np.cumsum(lengths), lengths))


def _spans(corners: Floats, width: int, height: int) -> _Spans:
    """Of triangles (m, 3, 6) whose corners hold x, line and four values.

    An edge is always followed downwards, so two triangles that share it agree on every sample.
    """
    top, middle, bottom = corners[np.arange(len(corners)), np.argsort(corners[..., 1], axis=1).T]
    first, turn, last = (np.clip(np.ceil(end[:, 1]), 0, height).astype(int) for end in (top, middle, bottom))
    # The middle corner's line cuts a triangle into two halves, each between the long edge and a short one.
    counts = np.concatenate([turn - first, last - turn])
    lines = _counting(np.concatenate([first, turn]), counts)
    offsets = _ACROSS.take(lines % _LINES)

    def crossing(*edges: tuple[Floats, Floats]) -> Floats:
        start, end = (np.concatenate([end[:, :2] for end in ends]).T for ends in zip(*edges, strict=True))
        slope = (end[0] - start[0]) / np.maximum(end[1] - start[1], 1e-6)
        x = np.repeat(slope, counts) * lines + np.repeat(start[0] - slope * start[1], counts) - offsets
        return np.asarray(np.clip(np.ceil(x, out=x), 0, width, out=x))

    long, short = crossing((top, bottom), (top, bottom)), crossing((top, middle), (middle, bottom))
    filled = np.flatnonzero(long != short)
    filled = filled[np.argsort(lines[filled].astype(np.uint16), kind="stable")]
    triangles = np.repeat(np.tile(np.arange(len(corners), dtype=np.int32), 2), counts)[filled]
    lines, long, short = lines[filled], long[filled], short[filled]
    columns = np.minimum(long, short)

    a, b = middle - top, bottom - top
    area = a[:, :1] * b[:, 1:2] - a[:, 1:2] * b[:, :1]
    area[area == 0] = np.inf
    per_column = (a[:, 2:] * b[:, 1:2] - b[:, 2:] * a[:, 1:2]) / area
    per_line = (b[:, 2:] * a[:, :1] - a[:, 2:] * b[:, :1]) / area
    firsts = top[:, 2:].take(triangles, axis=0)
    firsts += per_line.take(triangles, axis=0) * (lines - top[:, 1][triangles])[:, None]
    steps = per_column.take(triangles, axis=0)
    firsts += steps * (columns + offsets[filled] - top[:, 0][triangles])[:, None]
    lengths = np.abs(long - short).astype(int)
    return _Spans(lines, columns.astype(int), lengths, firsts.astype(np.float32), steps.astype(np.float32))


def _fill(samples: Ints, top: int, spans: _Spans) -> None:
    """Colour the samples of the lines from `top` on, each from the nearest span that covers it."""
    lines, columns, lengths, firsts, steps = spans
    along = _counting(np.zeros_like(lengths), lengths)
    values = np.repeat(steps, lengths, axis=0)
    values *= along.astype(np.float32)[:, None]
    values += np.repeat(firsts, lengths, axis=0)
    # With nearness in the high half and the colour in the low, the greatest number is the colour that shows.
    packed = values[:, 3].astype(np.int64) << 32
    values[:, 3] = 255
    packed |= values.astype(np.uint8).view(np.uint32)[:, 0]
    nearest = np.zeros(samples.size, np.int64)
    np.maximum.at(nearest, along + np.repeat((lines - top) * samples.shape[1] + columns, lengths), packed)
    samples[:] = nearest.reshape(samples.shape)
