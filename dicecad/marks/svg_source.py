"""An SVG as drawing programs save it, to plain filled paths.

picosvg turns shapes, transforms, clips and strokes into paths, but only for a strict subset of SVG: this
file brings a drawing into that subset. Nothing here or there opens another file or a connection.
"""

import copy
import re
from typing import Any

import cssselect2
import tinycss2
from lxml import etree
from picosvg.svg import SVG
from picosvg.svg_types import SVGPath

from dicecad.errors import InputError

MAX_ELEMENTS = 5000  # with every <use> written out

_SVG, _HREF = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "em": 16}
_ACROSS = ("x", "x1", "x2", "cx", "rx", "width")
_DOWN = ("y", "y1", "y2", "cy", "ry", "height")
_LENGTHS = (*_ACROSS, *_DOWN, "r", "stroke-width", "stroke-dashoffset")
_KEPT = {"svg", "g", "defs", "use", "symbol", "clipPath", "path", "rect", "circle", "ellipse", "line"}
_KEPT |= {"polygon", "polyline"}
_TO_PATHS = "Convert it to paths in your drawing program (in Inkscape, from the Path menu)."
_CANNOT_CUT = {
    "text": "live text",
    "flowRoot": "live text",
    "image": "a bitmap or a linked picture",
}
# Skia strokes to a fixed precision in user units, so every drawing is first brought to about this size.
_WORKING_SIZE = 1000


def flat_paths(source: bytes) -> list[SVGPath]:
    """The visible paint of a drawing, from the back to the front."""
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
        _count(root, {element.get("id"): element for element in root.iter()}, {}, 0)
        _apply_styles(root)
        box = _view_box(root)
        _prune(root, box, "visible")
        _place_symbols(root)
        top = etree.Element(
            f"{_SVG}svg", viewBox=f"0 0 {_WORKING_SIZE} {_WORKING_SIZE}", nsmap={None: _SVG[1:-1]}
        )
        frame = ("viewBox", "width", "height", "x", "y", "id", "preserveAspectRatio", "version")
        paint = {key: value for key, value in root.items() if key not in frame}
        scaled = etree.SubElement(top, f"{_SVG}g", transform=f"scale({_WORKING_SIZE / max(box)})")
        etree.SubElement(scaled, f"{_SVG}g", paint).extend(root)
        return [shape.as_path() for shape in SVG(top).topicosvg(ndigits=5).shapes()]
    except InputError:
        raise
    except Exception as error:  # picosvg and Skia raise many kinds, none of them documented
        raise InputError(f"the drawing cannot be read: {error}.", "Export it again as plain SVG.") from None


def _name(element: Any) -> str:
    return str(element.tag).removeprefix(_SVG)


def _count(element: Any, by_id: dict[str, Any], known: dict[Any, int], depth: int) -> int:
    """The elements under this one with every <use> written out, found without doing so."""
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
        known[element] = 1 + sum(_count(child, by_id, known, depth + 1) for child in children)
    if known[element] > MAX_ELEMENTS:
        raise InputError(f"the drawing has more than the limit of {MAX_ELEMENTS:,} elements.", "Simplify it.")
    return known[element]


def _apply_styles(root: Any) -> None:
    """Turn style sheets and `style` attributes into plain attributes."""
    matcher = cssselect2.Matcher()
    for sheet in root.iter(f"{_SVG}style"):
        for rule in tinycss2.parse_stylesheet(sheet.text or ""):
            for selector in (
                cssselect2.compile_selector_list(rule.prelude) if rule.type == "qualified-rule" else ()
            ):
                matcher.add_selector(selector, rule.content)
    for wrapper in list(cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()):
        element = wrapper.etree_element
        for block in [*(match[-1] for match in matcher.match(wrapper)), element.attrib.pop("style", "")]:
            for item in tinycss2.parse_blocks_contents(block):
                if item.type == "declaration" and re.fullmatch("[a-z][a-z-]*", item.lower_name):
                    element.set(item.lower_name, tinycss2.serialize(item.value).strip())


def _pixels(text: str, whole: float) -> float:
    match = re.fullmatch(r"\s*([-+.\d]+(?:e[-+]?\d+)?)\s*([a-z%]*)\s*", text.lower())
    if not match or (match[2] != "%" and match[2] not in _PIXELS):
        raise ValueError(f'"{text[:30]}" is not a length')
    return float(match[1]) * (whole / 100 if match[2] == "%" else _PIXELS[match[2]])


def _view_box(root: Any) -> tuple[float, float]:
    if numbers := root.get("viewBox", "").replace(",", " ").split():
        return float(numbers[2]), float(numbers[3])
    width, height = (root.get(key, "auto").replace("auto", "100") for key in ("width", "height"))
    return _pixels(width, 100), _pixels(height, 100)


def _prune(element: Any, box: tuple[float, float], visibility: str) -> None:
    """Drop what is never seen, refuse what cannot be cut, and put lengths into user units."""
    element.attrib.pop("filter", None)
    element.attrib.pop("class", None)
    for key, value in element.items():
        if key in ("mask", "marker-start", "marker-mid", "marker-end") and value != "none":
            raise InputError(f"the drawing uses a {key.split('-')[0]}, which cannot be cut.", _TO_PATHS)
        if value in ("inherit", "auto") or key == "mask":
            del element.attrib[key]
        elif (key in _LENGTHS and element.getparent() is not None) or key == "stroke-width":
            whole = (
                box[0] if key in _ACROSS else box[1] if key in _DOWN else (sum(n * n for n in box) / 2) ** 0.5
            )
            element.set(key, str(_pixels(value, whole)))
        elif key in ("fill", "stroke") and value.startswith("url("):
            element.set(key, "black")  # a gradient or a pattern is paint like any other
        elif key in ("fill", "stroke") and value.lower() in ("none", "transparent"):
            element.set(key, "none")
    for child in list(element):
        name, seen = _name(child), child.get("visibility", visibility)
        hidden = child.get("display") == "none" or (seen != "visible" and name != "g")
        if name in _CANNOT_CUT and not hidden and (name == "image" or "".join(child.itertext()).strip()):
            raise InputError(f"the drawing holds {_CANNOT_CUT[name]}, which cannot be cut.", _TO_PATHS)
        if name in ("a", "switch"):
            child.tag = f"{_SVG}g"
        if hidden or _name(child) not in _KEPT:
            element.remove(child)
        else:
            _prune(child, box, seen)


def _place_symbols(root: Any) -> None:
    """Write out each use of a <symbol> as the nested <svg> that it stands for."""
    symbols = {f"#{symbol.get('id')}": symbol for symbol in root.iter(f"{_SVG}symbol")}
    while uses := [use for use in root.iter(f"{_SVG}use") if use.get(_HREF) in symbols]:
        for use in uses:
            symbol = copy.deepcopy(symbols[use.attrib.pop(_HREF)])
            etree.strip_attributes(symbol, "id")
            place = {key: use.attrib.pop(key) for key in ("x", "y", "width", "height") if key in use.attrib}
            width, height = _view_box(root)
            symbol.attrib.update({"width": str(width), "height": str(height), "overflow": "visible", **place})
            use.tag, symbol.tag = f"{_SVG}g", f"{_SVG}svg"
            use.append(symbol)
    etree.strip_elements(root, f"{_SVG}symbol")
