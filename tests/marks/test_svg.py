import math
import socket

import pytest
from workshop import as_written, centres_of, is_sound, seen_at, solid_of

from dicecad import InputError

NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
OPEN = f'<svg {NAMESPACES} viewBox="-150 -150 300 300">'
SQUARES = "M0 0H100V100H0Z M25 25H75V75H25Z"  # both clockwise


@pytest.fixture
def engrave(tmp_path):
    def run(body, whole=False, encoding="utf-8"):
        path = tmp_path / "art.svg"
        path.write_text(body if whole else f"{OPEN}{body}</svg>", encoding=encoding)
        solid = solid_of(faces=[{"svg": path}, "", "", "", "", ""], arrangement="as-listed")
        assert is_sound(as_written(solid))
        return seen_at(solid, solid.blank.places[0].spots[0])

    return run


def coverage(ink):
    left, bottom, right, top = ink.bounds()
    return ink.area() / ((right - left) * (top - bottom))


@pytest.mark.parametrize(
    ("body", "share"),
    [
        (f'<path d="{SQUARES}"/>', 1),
        (f'<path d="{SQUARES}" fill-rule="evenodd"/>', 0.75),
        ('<path d="M0 0H100V100H0Z M25 25V75H75V25Z"/>', 0.75),
        (f'<g style="fill-rule:evenodd"><path d="{SQUARES}"/></g>', 0.75),
        ('<circle cx="5%" cy="5%" r="1cm"/>', math.pi / 4),
        ('<ellipse rx="40" ry="20" fill="url(#shine)"/>', math.pi / 4),
        ('<polygon points="0,0 100,0 50,80" fill="white"/>', 0.5),
        ('<rect width="40" height="40" transform="rotate(45)"/>', 0.5),
        ('<circle r="30" fill="none" stroke="red" stroke-width="20px"/>', math.pi / 4 * 0.75),
        (
            "<style>.a{fill:none;stroke:#000;stroke-width:25}</style>"
            '<rect class="a" width="75" height="75"/>',
            0.75,
        ),
        ('<rect width="100" height="100"/><rect x="25" y="25" width="50" height="50" fill="#fff"/>', 0.75),
        ('<rect width="100" height="100" fill="white"/><circle cx="50" cy="50" r="20"/>', math.pi / 4),
        ('<rect id="a" width="50" height="50"/><use href="#a" x="50" y="50"/>', 0.5),
        (
            '<symbol id="a" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></symbol>'
            '<use xlink:href="#a" width="9" height="9"/>',
            math.pi / 4,
        ),
        (
            '<clipPath id="c"><circle cx="50" cy="50" r="30"/></clipPath>'
            '<rect width="100" height="100" clip-path="url(#c)"/>',
            math.pi / 4,
        ),
        (
            '<title>x</title><circle r="9"/>'
            '<g display="none"><rect width="99" height="99"/><text>x</text></g>',
            math.pi / 4,
        ),
    ],
)
def test_a_drawing_covers_the_share_of_its_box_that_geometry_says(engrave, body, share):
    assert coverage(engrave(body)) == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize(
    "backdrop",
    [
        'opacity="0.01"',
        'fill-opacity="1%"',
        'fill="rgba(0,0,0,0)"',
        'fill="#00000000"',
        'fill="#eee"',
        'fill="gold"',
        'style="fill:white;fill:color(display-p3 1 1 1)"',
        'style="fill:white !important;fill:black"',
        'fill="rgb(99.998%,99.998%,99.998%)"',
        'fill="#ffffff icc-color(x, 1)"',
        'color="#fff" fill="currentColor"',
        'fill="url(#swatch)"',
        'x="200"',
    ],
)
def test_a_backdrop_that_is_light_unseen_or_off_the_page_is_not_cut(engrave, backdrop):
    swatch = '<defs><linearGradient id="swatch"><stop stop-color="white"/></linearGradient><image/></defs>'
    ink = engrave(f'{swatch}<rect width="99" height="99" {backdrop}/><circle cx="50" cy="50" r="20"/>')
    assert coverage(ink) == pytest.approx(math.pi / 4, abs=0.01)


@pytest.mark.parametrize(
    "body",
    [
        '<circle cx="-150" cy="-150" r="40"/>',
        '<circle r="9" style="transform: rotate(9deg); stroke-width:initial; stroke-dasharray:4px, 2px"/>',
        '<mask id="m"><circle r="9" fill="white"/></mask><path d="M-20-20H20V20H-20Z" mask="url(\'#m\')"/>',
    ],
)
def test_the_page_and_a_plain_mask_crop_and_css_units_are_read(engrave, body):
    assert coverage(engrave(body)) == pytest.approx(math.pi / 4, abs=0.01)


def test_a_light_colour_that_stands_alone_is_cut(engrave):
    assert len(engrave('<circle r="9"/><circle cx="30" r="9" fill="yellow"/>').decompose()) == 2


def test_an_icon_that_is_styled_from_its_root_and_saved_as_utf_16_is_read(engrave):
    icon = '<svg width="1em" viewBox="-12 -12 24 24" fill="none" stroke="currentColor" stroke-width="4">'
    icon += '<circle r="6"/></svg>'
    assert coverage(engrave(icon, whole=True, encoding="utf-16")) == pytest.approx(
        math.pi / 4 * 0.75, abs=0.01
    )


def test_the_top_left_of_a_drawing_is_the_top_left_of_the_face(engrave):
    ink = engrave('<rect width="20" height="20"/><rect x="40" y="40" width="60" height="60"/>')
    x, y = centres_of(min(ink.decompose(), key=lambda piece: piece.area()))[0]
    assert x < 0 < y


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("", "nothing to cut"),
        ('<rect width="9" height="9" fill="none"/><line x2="9"/>', "nothing to cut"),
        ("<text>20</text>", "live text"),
        ('<image href="photo.png"/>', "bitmap"),
        ('<use href="other.svg#a"/>', "not in it"),
        ('<g id="a"><use href="#a"/></g>', "itself"),
        ("<path d=", "well-formed"),
        ('<path d="M0 0 L banana"/>', "cannot be read"),
        (
            '<path id="0" d="M0 0H1V1Z"/>'
            + "".join(f'<g id="{n + 1}">' + f'<use href="#{n}"/>' * 9 + "</g>" for n in range(9)),
            "limit",
        ),
    ],
)
def test_a_drawing_that_cannot_be_cut_is_refused_with_the_cause(engrave, body, words):
    with pytest.raises(InputError, match=rf"art\.svg: .*{words}"):
        engrave(body)


def test_a_drawing_cannot_make_us_read_another_file(engrave, tmp_path):
    other = tmp_path / "other.xml"
    other.write_text('<rect width="9" height="9"/>')
    with pytest.raises(InputError):
        engrave(f'<!DOCTYPE svg [<!ENTITY x SYSTEM "{other.as_uri()}">]>{OPEN}&x;</svg>', whole=True)


def test_a_drawing_cannot_make_us_open_a_connection(engrave):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/x"
        body = f'<style>@import url({url});</style><circle r="9"/>'
        assert engrave(f'<!DOCTYPE svg SYSTEM "{url}">{OPEN}{body}</svg>', whole=True).area() > 0
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
