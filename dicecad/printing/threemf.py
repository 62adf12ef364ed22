"""3MF files, in the two flavours that slicers need to give an inlay its own extruder.

PrusaSlicer takes one mesh with a range of triangles for each part. Bambu Studio and OrcaSlicer take an object
for each part, under a parent. Each reads the extruders from a settings file of its own.
"""

import io
import zipfile
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Literal, NamedTuple
from xml.etree import ElementTree
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from dicecad.mesh import Floats, Mesh
from dicecad.printing.pieces import Part, Piece

Slicer = Literal["prusa", "bambu"]

_CORE = "http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_MODEL = "3D/3dmodel.model"
_SETTINGS = {"prusa": "Metadata/Slic3r_PE_model.config", "bambu": "Metadata/model_settings.config"}
_TYPES = f"""<Types xmlns="{_PACKAGE}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
<Default Extension="config" ContentType="application/xml"/>
</Types>"""
_RELATIONSHIPS = f"""<Relationships xmlns="{_PACKAGE}/relationships">
<Relationship Target="/{_MODEL}" Id="model"
 Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>
</Relationships>"""


class _Object(NamedTuple):
    id: int
    resources: str
    settings: str


def threemf_bytes(title: str, placed: Sequence[tuple[Piece, Floats]], slicer: Slicer) -> bytes:
    """Pieces, each with where (3,) it stands. Copies of a piece share its mesh."""
    ids = count(1)
    write = _for_prusa if slicer == "prusa" else _for_bambu
    objects = {piece: write(piece, ids) for piece in dict.fromkeys(piece for piece, _ in placed)}
    items = "".join(
        f'<item objectid="{objects[piece].id}" transform="1 0 0 0 1 0 0 0 1 {x:.4f} {y:.4f} {z:.4f}"/>\n'
        for piece, (x, y, z) in placed
    )
    model = (
        f'<model unit="millimeter" xml:lang="en-US" xmlns="{_CORE}">\n'
        f'<metadata name="Title">{escape(title)}</metadata>\n'
        '<metadata name="Application">dicecad</metadata>\n'
        f"<resources>\n{''.join(one.resources for one in objects.values())}</resources>\n"
        f"<build>\n{items}</build>\n</model>"
    )
    settings = f"<config>\n{''.join(one.settings for one in objects.values())}</config>"
    files = {
        "[Content_Types].xml": _TYPES,
        "_rels/.rels": _RELATIONSHIPS,
        _MODEL: model,
        _SETTINGS[slicer]: settings,
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as package:
        for name, text in files.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, so that the same die gives the same bytes
            package.writestr(entry, f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n', zipfile.ZIP_DEFLATED)
    return data.getvalue()


def _colours(piece: Piece, number: int) -> str:
    bases = "".join(
        f'<base name="{part.name}" displaycolor="{part.colour.upper()}"/>' for part in piece.parts
    )
    return f'<basematerials id="{number}">{bases}</basematerials>\n'


def _mesh_object(number: int, name: str, parts: Sequence[Part], colours: int, first_colour: int = 0) -> str:
    mesh = Mesh.joined(part.mesh for part in parts)
    # Nine digits bring back the very float32 that an STL would hold.
    vertices = "".join(
        f'<vertex x="{x:.9g}" y="{y:.9g}" z="{z:.9g}"/>\n'
        for x, y, z in mesh.vertices.astype(np.float32).tolist()
    )
    paints = [f' pid="{colours}" p1="{index}"' if index else "" for index in range(len(parts))]
    painted = (
        paint for paint, part in zip(paints, parts, strict=True) for _ in range(len(part.mesh.triangles))
    )
    triangles = "".join(
        f'<triangle v1="{a}" v2="{b}" v3="{c}"{paint}/>\n'
        for (a, b, c), paint in zip(mesh.triangles.tolist(), painted, strict=True)
    )
    return (
        f'<object id="{number}" type="model" name={quoteattr(name)}'
        f' pid="{colours}" pindex="{first_colour}">\n'
        f"<mesh>\n<vertices>\n{vertices}</vertices>\n<triangles>\n{triangles}</triangles>\n</mesh>\n</object>\n"
    )


def _metadata(kind: str = "", **values: object) -> str:
    typed = f' type="{kind}"' if kind else ""
    return "".join(
        f'<metadata{typed} key="{key}" value={quoteattr(str(value))}/>\n' for key, value in values.items()
    )


def _for_prusa(piece: Piece, ids: Iterator[int]) -> _Object:
    colours, number = next(ids), next(ids)
    volumes, first = "", 0
    for extruder, part in enumerate(piece.parts, 1):
        last = first + len(part.mesh.triangles) - 1
        keys = _metadata("volume", name=part.name, volume_type="ModelPart", extruder=extruder)
        volumes += f'<volume firstid="{first}" lastid="{last}">\n{keys}</volume>\n'
        first = last + 1
    return _Object(
        number,
        _colours(piece, colours) + _mesh_object(number, piece.name, piece.parts, colours),
        f'<object id="{number}">\n{_metadata("object", name=piece.name)}{volumes}</object>\n',
    )


def _for_bambu(piece: Piece, ids: Iterator[int]) -> _Object:
    colours = next(ids)
    resources, components, parts = _colours(piece, colours), "", ""
    for index, part in enumerate(piece.parts):
        child = next(ids)
        resources += _mesh_object(child, part.name, [part], colours, index)
        components += f'<component objectid="{child}"/>'
        keys = _metadata(name=part.name, extruder=index + 1)
        parts += f'<part id="{child}" subtype="normal_part">\n{keys}</part>\n'
    number = next(ids)
    resources += f'<object id="{number}" type="model" name={quoteattr(piece.name)}>'
    resources += f"<components>{components}</components></object>\n"
    return _Object(
        number,
        resources,
        f'<object id="{number}">\n{_metadata(name=piece.name, extruder=1)}{parts}</object>\n',
    )


def threemf_corners(data: bytes) -> Floats:
    """The corners (m, 3, 3) of every triangle of every mesh in the file, in order."""
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        model = ElementTree.fromstring(package.read(_MODEL))
    corners = []
    for vertices, triangles in model.iter(f"{{{_CORE}}}mesh"):
        points = np.array([[float(vertex.attrib[axis]) for axis in "xyz"] for vertex in vertices], np.float32)
        corners.append(points[[[int(one.attrib[key]) for key in ("v1", "v2", "v3")] for one in triangles]])
    return np.concatenate(corners)
