"""An SVG's styling as plain attributes: style sheets applied, lengths in user units, paints as greys."""

import re
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color4 import parse_color

FAINTEST = 0.1  # the opacity below which paint is not seen: icon sets frame their art with such shapes

_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96, "em": 16}
_ACROSS = ("x", "x1", "x2", "cx", "rx", "width")
_DOWN = ("y", "y1", "y2", "cy", "ry", "height")
_LENGTHS = (*_ACROSS, *_DOWN, "r", "stroke-width", "stroke-dashoffset", "stroke-dasharray")
_LUMA = (0.299, 0.587, 0.114)  # ITU-R BT.601


def apply_style_sheets(root: Any) -> None:
    """Turn <style> elements and `style` attributes into plain attributes."""
    matcher = cssselect2.Matcher()
    for sheet in root.iter("{*}style"):
        for rule in tinycss2.parse_stylesheet(sheet.text or ""):
            if rule.type == "qualified-rule":
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, rule.content)
    for wrapper in list(cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()):
        element = wrapper.etree_element
        blocks = [*(match[-1] for match in matcher.match(wrapper)), element.attrib.pop("style", "")]
        items = [item for block in blocks for item in tinycss2.parse_blocks_contents(block)]
        declarations = [item for item in items if item.type == "declaration"]
        for item in sorted(declarations, key=lambda item: item.important):
            if re.fullmatch("[a-z][a-z-]*", item.lower_name):
                element.set(item.lower_name, tinycss2.serialize(item.value).strip())


def pixels(text: str, whole: float) -> float:
    """A length in user units. `whole` is what 100% stands for."""
    match = re.fullmatch(r"\s*([-+.\d]+(?:e[-+]?\d+)?)\s*([a-z%]*)\s*", text.lower())
    if not match or (match[2] != "%" and match[2] not in _PIXELS):
        raise ValueError(f'"{text[:30]}" is not a length')
    return float(match[1]) * (whole / 100 if match[2] == "%" else _PIXELS[match[2]])


def plain_value(key: str, value: str, page: tuple[float, float]) -> str | None:
    """Any attribute but a paint, as picosvg reads it; None if it is as good as absent."""
    if value in ("inherit", "initial", "unset", "auto") or key in ("filter", "class"):
        return None
    if value == "none" and key not in (
        "fill",
        "stroke",
        "stroke-dasharray",
        "display",
        "preserveAspectRatio",
    ):
        return None
    if key in _LENGTHS and value != "none":
        diagonal = ((page[0] ** 2 + page[1] ** 2) / 2) ** 0.5
        whole = page[0] if key in _ACROSS else page[1] if key in _DOWN else diagonal
        return ",".join(str(pixels(length, whole)) for length in value.replace(",", " ").split())
    if key.endswith("opacity"):
        return str(pixels(value, 1))
    if key == "transform":
        return re.sub(r"(?<=[\d.])(deg|px)", "", value)
    return re.sub("[\"']", "", value) if value.startswith("url(") else value


def grey_paint(paint: str, current: str, by_id: dict[str, Any]) -> str:
    """A fill or stroke as "none", or as the #rrggbb grey that it looks on white paper."""
    if paint.lower() == "none":
        return "none"
    if reference := re.match(r"url\(#([^)]*)\)", paint):
        colours = [_stop_colour(stop, current) for stop in _stops(reference[1], by_id)] or [(0.0, 1.0)]
    else:
        colours = [_tone_and_alpha(paint, current)]
    if max(alpha for _, alpha in colours) < FAINTEST:
        return "none"
    tone = sum(1 - alpha * (1 - tone) for tone, alpha in colours) / len(colours)
    return "#" + f"{round(255 * min(max(tone, 0), 1)):02x}" * 3


def _stops(name: str, by_id: dict[str, Any]) -> list[Any]:
    """A gradient's stops, or those of the gradient that it borrows them from. A pattern has none."""
    for _ in range(10):
        if name not in by_id:
            break
        if stops := list(by_id[name].iter("{*}stop")):
            return stops
        name = next((value[1:] for key, value in by_id[name].items() if key.endswith("href")), "")
    return []


def _stop_colour(stop: Any, current: str) -> tuple[float, float]:
    tone, alpha = _tone_and_alpha(stop.get("stop-color", "black"), current)
    return tone, alpha * pixels(stop.get("stop-opacity", "1"), 1)


def _tone_and_alpha(text: str, current: str) -> tuple[float, float]:
    colour = parse_color(text.partition("icc-color")[0])
    if colour == "currentcolor":
        return _tone_and_alpha(current, "black")
    if colour is None:
        raise ValueError(f'"{text[:30]}" is not a colour')
    if colour.space in ("lab", "lch", "oklab", "oklch"):
        return (colour.coordinates[0] or 0) / (1 if colour.space.startswith("ok") else 100), colour.alpha
    # Any other space is near enough to sRGB to tell dark from light.
    channels = (colour.to("srgb") if colour.space in ("hsl", "hwb") else colour).coordinates
    return sum(weight * (channel or 0) for weight, channel in zip(_LUMA, channels, strict=True)), colour.alpha
