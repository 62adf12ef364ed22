"""An SVG as drawing programs save it, to plain filled paths.

picosvg turns shapes, transforms, clips and strokes into paths, but only for a strict subset of SVG: this
file brings a drawing into that subset. Nothing here or there opens another file or a connection.
"""

import copy
import re
from typing import Any, NamedTuple

from lxml import etree
from picosvg.svg import SVG
from picosvg.svg_types import SVGPath

from dicecad.errors import InputError
from dicecad.marks.svg_styles import FAINTEST, apply_style_sheets, grey_paint, pixels, plain_value

# With every <use> written out. picosvg takes about 10 ms for an element and half a millisecond for a number.
MAX_ELEMENTS, MAX_NUMBERS = 2000, 40_000

_SVG, _HREF = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"
_KEPT = {"svg", "g", "defs", "use", "symbol", "clipPath", "path", "rect", "circle", "ellipse", "line"}
_KEPT |= {"polygon", "polyline"}
_TAKEN_AS = {"a": "g", "switch": "g", "mask": "clipPath"}
_TO_PATHS = "Convert it to paths in your drawing program (in Inkscape, from the Path menu)."
_CANNOT_CUT = {
    "text": "live text",
    "flowRoot": "live text",
    "image": "a bitmap or a linked picture",
}
# Skia strokes to a fixed precision in user units, so every drawing is first brought to about this size.
_WORKING_SIZE = 1000


class Page(NamedTuple):
    paths: list[SVGPath]  # the visible paint, from the back to the front, each filled with a grey
    frame: (
        tuple[float, float, float, float] | None
    )  # left, top, width, height: what lies outside is not shown


def read_page(source: bytes) -> Page:
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, load_dtd=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(source.lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"this is not a well-formed SVG: {error.msg}.", "Export it again as SVG.") from None
    if etree.QName(root).localname != "svg":
        raise InputError("this is not an SVG drawing.", "Export it as SVG.")
    for element in root.iter(etree.Element):
        element.tag = element.tag if "}" in element.tag else _SVG + element.tag
    try:
        return _flattened(root)
    except InputError:
        raise
    except Exception as error:  # picosvg and Skia raise many kinds, none of them documented
        raise InputError(f"the drawing cannot be read: {error}.", "Export it again as plain SVG.") from None


def _flattened(root: Any) -> Page:
    by_id = {element.get("id"): element for element in root.iter()}
    _count(root, by_id, {}, 0)
    apply_style_sheets(root)
    left, top, width, height = _view_box(root)
    framed = "viewBox" in root.attrib or all(root.get(key, "%")[-1:] != "%" for key in ("width", "height"))
    for key in ("viewBox", "width", "height", "x", "y", "id", "preserveAspectRatio", "version", "transform"):
        root.attrib.pop(key, None)
    _prune(root, (width, height), by_id, "visible", "black")
    _place_symbols(root, width, height)
    scale = _WORKING_SIZE / max(width, height)
    outer = etree.Element(
        f"{_SVG}svg", viewBox=f"0 0 {_WORKING_SIZE} {_WORKING_SIZE}", nsmap={None: _SVG[1:-1]}
    )
    scaled = etree.SubElement(outer, f"{_SVG}g", transform=f"scale({scale})")
    etree.SubElement(scaled, f"{_SVG}g", {"fill": "#000000", **root.attrib}).extend(root)
    paths = [
        shape.as_path() for shape in SVG(outer).topicosvg(ndigits=5).shapes() if shape.opacity >= FAINTEST
    ]
    return Page(paths, (left * scale, top * scale, width * scale, height * scale) if framed else None)


def _name(element: Any) -> str:
    return str(element.tag).removeprefix(_SVG)


def _count(
    element: Any, by_id: dict[str, Any], known: dict[Any, tuple[int, int]], depth: int
) -> tuple[int, int]:
    """The elements and path numbers under this one with every <use> written out, found without doing so."""
    if element not in known:
        children = list(element)
        if _name(element) == "use":
            target = element.attrib.pop("href", None) or element.get(_HREF, "")
            element.set(_HREF, target)
            if not target.startswith("#") or target[1:] not in by_id:
                raise InputError(
                    f'the drawing refers to "{target[:60]}", which is not in it.', "Embed that shape."
                )
            children.append(by_id[target[1:]])
        if depth > 100:
            raise InputError("the drawing refers to itself, or nests over 100 deep.", "Ungroup it.")
        own = 1, len(re.findall(r"\d*\.\d+|\d+", element.get("d") or element.get("points", "")))
        elements, numbers = zip(
            own, *(_count(child, by_id, known, depth + 1) for child in children), strict=True
        )
        known[element] = sum(elements), sum(numbers)
    if known[element][0] > MAX_ELEMENTS or known[element][1] > MAX_NUMBERS:
        what = f"the drawing is past the limit of {MAX_ELEMENTS:,} elements or {MAX_NUMBERS:,} coordinates."
        raise InputError(what, "Simplify it: a die cannot show so much.")
    return known[element]


def _view_box(root: Any) -> list[float]:
    if numbers := root.get("viewBox", "").replace(",", " ").split():
        return [float(number) for number in numbers]
    return [0, 0, *(pixels(root.get(key, "auto").replace("auto", "100"), 100) for key in ("width", "height"))]


def _prune(
    element: Any, page: tuple[float, float], by_id: dict[str, Any], visibility: str, current: str
) -> None:
    """Drop what is never seen, refuse what cannot be cut, and make the attributes of the rest plain."""
    current = element.attrib.pop("color", "inherit").replace("inherit", current)
    for key, typed in element.items():
        value = plain_value(key, typed, page)
        if value is None:
            del element.attrib[key]
        elif key.startswith("marker") or (key, value) == ("clipPathUnits", "objectBoundingBox"):
            raise InputError(f"the drawing uses `{key}`, which cannot be cut.", _TO_PATHS)
        elif key == "mask":
            mask = by_id.get(value[5:-1])
            if mask is None or len(mask) != 1 or element.get("clip-path"):
                raise InputError("the drawing uses a mask, which cannot be cut.", _TO_PATHS)
            del element.attrib[key]
            element.set("clip-path", value)  # a mask of one shape only crops
        else:
            element.set(key, grey_paint(value, current, by_id) if key in ("fill", "stroke") else value)
    for child in list(element):
        name, seen = _name(child), child.get("visibility", visibility)
        faint = pixels(plain_value("opacity", child.get("opacity", "1"), page) or "1", 1) < FAINTEST
        hidden = child.get("display") == "none" or faint or (seen in ("hidden", "collapse") and name != "g")
        drawn = (
            not hidden and _name(element) != "defs" and (name == "image" or "".join(child.itertext()).strip())
        )
        if name in _CANNOT_CUT and drawn:
            raise InputError(f"the drawing holds {_CANNOT_CUT[name]}, which cannot be cut.", _TO_PATHS)
        child.tag = _SVG + _TAKEN_AS[name] if name in _TAKEN_AS else child.tag
        if hidden or _name(child) not in _KEPT:
            element.remove(child)
        else:
            _prune(child, page, by_id, seen, current)


def _place_symbols(root: Any, width: float, height: float) -> None:
    """Write out each use of a <symbol> as the nested <svg> that it stands for."""
    symbols = {f"#{symbol.get('id')}": symbol for symbol in root.iter(f"{_SVG}symbol")}
    while uses := [use for use in root.iter(f"{_SVG}use") if use.get(_HREF) in symbols]:
        for use in uses:
            symbol = copy.deepcopy(symbols[use.attrib.pop(_HREF)])
            etree.strip_attributes(symbol, "id")
            place = {key: use.attrib.pop(key) for key in ("x", "y", "width", "height") if key in use.attrib}
            symbol.attrib.update({"width": str(width), "height": str(height), "overflow": "visible", **place})
            use.tag, symbol.tag = f"{_SVG}g", f"{_SVG}svg"
            use.append(symbol)
    etree.strip_elements(root, f"{_SVG}symbol")
