import json
import re

import pytest
from manifold3d import CrossSection
from workshop import solid_of, untuned

from dicecad import Die, build_files
from dicecad.api.printers import print_findings
from dicecad.printing.printability import printability


def slot(tmp_path, body, size=16):
    (tmp_path / "art.svg").write_text(f'<svg viewBox="0 0 100 100">{body}</svg>')
    return solid_of(name="hero", size=size, faces=["", {"svg": tmp_path / "art.svg"}, "", "", "", ""])


@pytest.mark.parametrize(
    ("kind", "body", "share"),
    [
        ("grooves", '<rect width="100" height="5"/>', 0.05),
        ("walls", '<rect width="100" height="30"/><rect y="32.5" width="100" height="30"/>', 0.025),
        ("islands", '<rect width="100" height="100"/><circle cx="50" cy="50" r="1.25" fill="white"/>', 0.025),
    ],
)
def test_a_feature_too_fine_for_filament_is_named_with_a_size_that_cures_it(tmp_path, kind, body, share):
    solid = slot(tmp_path, body)
    (finding,) = print_findings(solid, "filament")
    left, _, right, _ = CrossSection.non_zero(list(solid.marks[0].relief.outline)).bounds()
    width = float(re.search(rf'face "art": {kind} as fine as ([\d.]+)', finding.what)[1])
    assert width == pytest.approx(share * (right - left), rel=0.1)
    assert (finding.cause, finding.faces) == (kind, (1,))
    assert "hero" in finding.where
    assert printability(solid, "resin") == ()
    size = int(re.search(r"size to (\d+)", finding.remedy)[1])
    assert printability(slot(tmp_path, body, size), "filament") == ()


def mended(die, choice):
    """The die after one of the choices that a remedy offers."""
    if removed := re.match(r"[Rr]emove (.*?)(?:, and |\.?$)", choice):
        keys = re.findall(r"marks\.(\w+)", removed[1])
        die = die.merge(marks={key: type(die.marks).model_fields[key].default for key in keys})
        if "scale" in removed[1]:
            die = die.but(faces=[dict(face) | {"scale": 1} for face in die.faces])
    changes = re.findall(r"([\w.]+) to ([\d.]*\d|\[.*?\])", choice)
    if not changes:
        assert removed
        return die
    ((key, text),) = changes
    assert not removed or key not in removed[1]
    (section, _, inner), value = key.partition("."), json.loads(text)
    if key == "radius":
        return die.but(cavities=[dict(die.cavities[0]) | {"radius": value}])
    return die.merge(**{section: {inner: value} if inner else value})


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"shape": "d10", "size": 14}, "grooves"),
        ({"shape": "d8", "marks": {"height": 2}}, "grooves"),
        (
            {"faces": [8, "", "", "", "", ""], "size": 7, "marks": {"style": "text", "thicken": 0.6}},
            "islands",
        ),
        ({"shape": "d6", "marks": {"radius": 0.3}}, "grooves"),
        ({"shape": "d6", "marks": {"radius": 1.5, "spacing": 3.1}}, "walls"),
        ({"faces": [1, 2, 3, 4, 5, {"text": 8, "scale": 0.3}], "marks": "text"}, "grooves"),
        ({"shape": {"type": "cuboid", "lengths": [7, 8, 9]}, "marks": "text"}, "grooves"),
        ({"shape": "d6", "marks": "none", "cavities": [{"centre": [0, 0, 0], "radius": 7.79}]}, "cavity"),
        ({"shape": "d6", "size": 8, "marks": {"style": "text", "raised": True, "height": 1.8}}, "ridges"),
        ({"shape": "coin", "faces": ["●", "●"], "marks": {"depth": 1.8}}, "floors"),
    ],
    ids=str,
)
def test_every_remedy_that_is_offered_cures_the_fault(keys, cause):
    die = Die(tolerance=0.03, **keys)
    finding = next(one for one in print_findings(untuned(die), "filament") if one.cause == cause)
    for choice in finding.remedy.split(". Or "):
        assert {one.cause for one in print_findings(untuned(mended(die, choice)), "filament")} <= {"mid-air"}


def test_a_wall_of_a_fifth_of_a_millimetre_is_measured():
    coin = solid_of(shape="coin", faces=["●", "●"], marks={"depth": 1.8}, tolerance=0.05)
    thickness = coin.blank.mesh.bounds[:, 2] @ (-1, 1)
    assert f"only {thickness - 3.6:.2f} mm" in print_findings(coin, "filament")[0].what


def test_trapped_resin_and_a_hairline_warn_with_no_printer_named(tmp_path):
    (tmp_path / "hair.svg").write_text('<svg viewBox="0 0 100 100"><rect width="100" height="0.4"/></svg>')
    dice = [
        {"shape": "d6", "material": "resin", "cavities": [{"centre": [0, 0, 0], "radius": 4}]},
        {"faces": [{"svg": str(tmp_path / "hair.svg")}, "", "", "", "", ""]},
        {"shape": "d20"},
    ]
    resin, hair, plain = build_files({"defaults": {"tolerance": 0.01}, "dice": dice}, tmp_path).dice
    assert any("trap liquid resin" in warning for warning in resin.warnings)
    assert len(hair.warnings) == 1
    assert plain.warnings == ()


def test_a_sets_warnings_are_one_for_each_cause_and_each_die_keeps_its_own(cli, tmp_path):
    dice = [{"name": f"d{size}", "shape": "d6", "size": size} for size in (7, 8, 9)]
    layout = {"defaults": {"marks": "text", "tolerance": 0.05}, "dice": dice}
    (tmp_path / "small.yaml").write_text(json.dumps(layout))
    done = cli("build", "small.yaml", "--printer", "filament", "--json")
    warnings = done.stderr.split("warning: ")[1:]
    for cause in ("grooves as fine", "no infill is stated"):
        (warning,) = (one for one in warnings if cause in one)
        assert all(f'"{die["name"]}"' in warning for die in dice)
        assert all(any(cause in one for one in die["warnings"]) for die in json.loads(done.stdout)["dice"])


def test_full_infill_weighs_as_solid_and_says_what_to_set_in_the_slicer(tmp_path):
    die = {"shape": "d6", "tolerance": 0.05}
    unstated, full = (
        build_files(die | {"material": keys}, tmp_path, printer="filament").dice[0]
        for keys in ({}, {"infill": "100%"})
    )
    assert "material.infill to 100%" in unstated.warnings[0]
    assert (full.warnings, full.mass.mass_g) == ((), unstated.mass.mass_g)
    assert "infill to 100 %" in full.notes[0]


def test_the_wall_between_two_parts_of_a_face_is_measured():
    def gap(spread):
        parts = [
            {"text": "█", "at": "centre", "scale": 0.3, "offset": [side * spread, 0]} for side in (-1, 1)
        ]
        return solid_of(faces=[{"parts": parts}, "", "", "", "", ""], tolerance=0.05)

    left, _, right, _ = CrossSection.non_zero(list(gap(3).marks[0].relief.outline)).bounds()
    (finding,) = print_findings(gap((right - left + 0.2) / 2), "filament")
    assert "walls as fine as 0.20" in finding.what
