"""The CSS that browsers know and resvg does not: all selectors, `var()`, newer colours, some units."""

import math
import re
from collections.abc import Iterator
from typing import Any

import cssselect2
import tinycss2
from tinycss2.color4 import parse_color

_COLOURS = {"fill", "stroke", "color", "stop-color", "flood-color"}
_ONLY_IN_STYLE = {"mix-blend-mode", "isolation", "marker"}  # resvg takes no attribute of these names
_NOT_PROPERTIES = {"href", "id", "class", "style", "xmlns"}
_DEGREES = {"deg": 1, "turn": 360, "rad": 180 / math.pi, "grad": 0.9, "px": 1}
_APPLIES = re.compile(r"layer .*|media ((only )?(all|screen)|.*prefers-color-scheme: ?light.*)")
_MAX_VALUE = 100_000  # characters, since variables that name each other can double at every step


def apply_styles(root: Any) -> None:
    """Turn <style> elements and `style` attributes into plain attributes."""
    matcher = cssselect2.Matcher()
    for sheet in root.iter("{*}style"):
        for rule in _rules(tinycss2.parse_stylesheet(sheet.text or "")):
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:
                continue  # as a browser does
            declarations = _declarations(rule.content)
            for selector in selectors:
                matcher.add_selector(selector, declarations)
    variables: dict[Any, dict[str, str]] = {None: {}}
    for wrapper in list(cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()):
        element = wrapper.etree_element
        rules = [item for match in matcher.match(wrapper) if not match[2] for item in match[3]]
        declared = sorted([*rules, *_declarations(element.attrib.pop("style", ""))], key=lambda item: item[2])
        own = {name: value for name, value, _ in declared if name.startswith("--")}
        known = variables[element] = variables[element.getparent()] | own
        typed = [(name, value) for name, value in element.items() if name in _COLOURS or "var(" in value]
        for name, _ in typed:
            del element.attrib[name]
        for name, value, *_ in (*typed, *declared):
            if re.fullmatch("[a-z][a-z-]*", name) and name not in _NOT_PROPERTIES:
                _set(element, name, _substituted(value, known))


def _rules(items: list[Any]) -> Iterator[Any]:
    for item in items:
        if item.type == "qualified-rule":
            yield item
        elif item.type == "at-rule" and item.content:
            heading = f"{item.at_keyword} {tinycss2.serialize(item.prelude).strip()}"
            if _APPLIES.fullmatch(heading.lower()):
                yield from _rules(tinycss2.parse_stylesheet(item.content))


def _declarations(block: Any) -> list[tuple[str, str, bool]]:
    """The name, the value and whether it is important."""
    return [
        (
            item.name if item.name.startswith("--") else item.lower_name,
            tinycss2.serialize([token for token in item.value if token.type != "comment"]).strip(),
            item.important,
        )
        for item in tinycss2.parse_blocks_contents(block)
        if item.type == "declaration"
    ]


def _substituted(value: str, variables: dict[str, str]) -> str:
    """A value with each `var()` written out. One that has no value and no fallback makes it `inherit`."""
    depth = 0
    while found := re.search(r"var\(\s*(--[^\s,()]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)", value):
        value = (
            value[: found.start()] + variables.get(found[1], found[2] or "\0").strip() + value[found.end() :]
        )
        if "\0" in value or len(value) > _MAX_VALUE or (depth := depth + 1) > 50:
            return "inherit"
    return value


def _set(element: Any, name: str, value: str) -> None:
    if value in ("initial", "unset", "revert", "auto"):
        element.attrib.pop(name, None)
    elif name in _ONLY_IN_STYLE:
        element.set("style", f"{element.get('style', '')}{name}:{value.partition(';')[0]};")
    elif name in _COLOURS:
        if paint := _paint(value):
            element.set(name, paint)
    elif name == "transform":
        plain = re.sub(r"(-?[\d.]+)(deg|turn|g?rad|px)", lambda n: f"{float(n[1]) * _DEGREES[n[2]]}", value)
        for css, svg in (("translateX", "translate({},0)"), ("translateY", "translate(0,{})")):
            plain = re.sub(rf"{css}\(([^)]*)\)", svg.format(r"\1"), plain)
        for css, svg in (("scaleX", "scale({},1)"), ("scaleY", "scale(1,{})")):
            plain = re.sub(rf"{css}\(([^)]*)\)", svg.format(r"\1"), plain)
        element.set(name, "" if value == "none" else plain)
    elif name == "d":
        element.set(name, value.removeprefix("path(").strip(")\"' "))
    else:
        element.set(name, value)


def _paint(value: str) -> str | None:
    """A fill or stroke as resvg reads it, or None if a browser would pass over it."""
    word = value.strip().lower()
    if word in ("none", "inherit", "context-fill", "context-stroke"):
        return word
    if word.startswith("url("):
        return re.sub("[\"']", "", value.strip())
    colour = parse_color(value.partition("icc-color")[0])
    if colour is None or isinstance(colour, str):
        return "currentColor" if colour else None
    if colour.space in ("lab", "lch", "oklab", "oklch"):  # tinycss2 cannot convert these: keep the lightness
        channels = [(colour.coordinates[0] or 0) / (1 if colour.space.startswith("ok") else 100)] * 3
    else:  # any other space is near enough to sRGB
        channels = (colour.to("srgb") if colour.space in ("hsl", "hwb") else colour).coordinates
    return "#" + bytes(round(255 * min(max(part or 0, 0), 1)) for part in (*channels, colour.alpha)).hex()
