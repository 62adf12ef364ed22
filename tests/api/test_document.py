"""A layout that is being edited: its file, its draft and its uploads."""

import pytest

from dicecad import InputError, load
from dicecad.api import document as documents
from dicecad.api.document import Document, NameTakenError, drafts_in, layouts_in
from dicecad.files import write_all

LAYOUT = "# mine\r\ndice:\r\n  - shape: d6   # plain\r\n"
SIZE = ("dice", 0, "size")
LOGO = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M1 1h7v3H4v4H1z"/></svg>'


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "_state", lambda: tmp_path / "state")
    return tmp_path / "state"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/a.yaml").write_bytes(LAYOUT.encode())
    return tmp_path / "mine/a.yaml"


def resized(document, size, step=None):
    document.change(document.layout.set(SIZE, size), step)
    return document


def with_logo(document, data=LOGO):
    faces = [{"svg": document.upload("C:\\art\\My logo.SVG", data)}, "2"]
    document.change(document.layout.set(("dice", 0, "faces"), faces))
    return document


def followed(document):
    return any([document.follow_file(), document.follow_file()])


def test_only_saving_writes_to_the_folder_and_a_draft_outlives_the_document(file):
    with_logo(resized(Document.open(file), 20))
    assert list(file.parent.iterdir()) == [file] and file.read_bytes() == LAYOUT.encode()
    assert drafts_in(file.parent) == [file]
    assert Document.open(file).save() is None
    assert file.read_bytes().startswith(LAYOUT.encode() + b"    size: 20\r\n") and not drafts_in(file.parent)


def test_typing_in_one_control_is_undone_as_one_step(file):
    document = resized(resized(resized(Document.open(file), 2, "size"), 20, "size"), 25)
    document.undo()
    assert document.layout.get(SIZE) == "20"
    document.undo()
    assert not (document.changed or document.can_undo or drafts_in(file.parent))
    document.redo()
    assert not resized(document, 30).can_redo


def test_undo_goes_past_a_save_and_the_uploads_are_placed_again(file):
    document = resized(with_logo(Document.open(file)), 20)
    document.save()
    document.undo()
    assert document.changed and drafts_in(file.parent) == [file]
    document.save()
    assert "a-assets/My logo.svg" in file.read_text() and load(file).dice[0].size is None
    assert sorted(path.name for path in file.parent.iterdir()) == ["a-assets", "a.yaml"]


def test_a_second_upload_of_the_same_name_leaves_the_first_and_keeps_its_label(file):
    with_logo(Document.open(file)).save()
    with_logo(Document.open(file), LOGO + b" ").save()
    face = load(file).dice[0].faces[0]
    assert (face.label, face.svg.read_bytes()) == ("My logo", LOGO + b" ")
    assert (file.parent / "a-assets/My logo.svg").read_bytes() == LOGO


@pytest.mark.parametrize("saved", [False, True])
def test_a_portable_layout_opens_in_another_folder_with_its_drawings(file, tmp_path, saved):
    (file.parent / "own #1.svg").write_bytes(LOGO + b"  ")
    document = with_logo(Document.open(file))
    others = [document.upload("My logo.svg", LOGO + b" "), (file.parent / "own #1.svg").as_posix()]
    faces = [document.layout.get(("dice", 0, "faces", 0)), *({"svg": path} for path in others)]
    document.change(document.layout.set(("dice", 0, "faces"), faces))
    if saved:
        document.save()
    before = set(file.parent.rglob("*"))
    write_all({tmp_path / "away" / name: data for name, data in document.portable().items()})
    drawings = [face.svg for face in load(tmp_path / "away/a.yaml").dice[0].faces]
    assert [path.read_bytes() for path in drawings] == [LOGO, LOGO + b" ", LOGO + b"  "]
    assert all(path.is_relative_to(tmp_path / "away") for path in drawings)
    assert set(file.parent.rglob("*")) == before


def test_a_portable_layout_takes_no_file_from_outside_its_folder(file, tmp_path):
    (tmp_path / "private.svg").write_bytes(LOGO)
    file.write_text("dice: [{faces: [{svg: ../private.svg}, 2]}]")
    assert Document.open(file).portable() == {"a.yaml": file.read_bytes()}


def test_an_upload_of_another_kind_is_refused(file):
    with pytest.raises(InputError, match=r"Use one of \.svg"):
        Document.open(file).upload("notes.txt", b"")


def test_a_change_elsewhere_is_followed_once_it_is_steady_and_can_be_undone(file):
    document = Document.open(file)
    file.write_text("")
    assert not followed(document)
    file.write_text("dice: [{shape: d8}]")
    assert not document.follow_file() and document.follow_file()
    assert document.layout.text == "dice: [{shape: d8}]" and not document.changed
    document.undo()
    assert document.layout.text == LAYOUT


@pytest.mark.parametrize(("mine", "size"), [(True, 20), (False, 12)])
def test_when_both_have_changed_nothing_is_lost_until_one_is_chosen(file, mine, size):
    resized(Document.open(file), 20)
    file.write_text("dice: [{shape: d6, size: 12}]")  # while the studio is not running
    document = Document.open(file)
    assert followed(document) and document.theirs and not followed(document)
    with pytest.raises(NameTakenError):
        document.save()
    document.settle(mine)
    document.save()
    assert load(file).dice[0].size == size


def test_another_file_is_replaced_only_on_request_and_then_kept(file):
    document = Document.new(file.parent, "rpg")
    with pytest.raises(NameTakenError):
        document.save("a")
    assert document.save("a.yaml", replace=True).read_bytes() == LAYOUT.encode()
    assert len(load(file).dice) == 7 and layouts_in(file.parent) == [file]


def test_a_file_too_large_to_read_is_not_taken_for_none(file):
    document = Document.new(file.parent)
    document.path.write_bytes(b"#" * 2_000_001)
    with pytest.raises(NameTakenError):
        document.save()


def test_a_file_that_is_not_utf8_is_kept_when_it_is_saved_over(file):
    file.write_bytes(original := "# dés\ndice: [{shape: d6}]".encode("cp1252"))
    assert resized(Document.open(file), 20).save().read_bytes() == original


@pytest.mark.parametrize("damage", [b"", b"\0\0\0\0", b'{"name": "a.ya', b"[]", b'{"name": 1, "text": 2}'])
def test_a_damaged_draft_is_passed_over(file, state, damage):
    resized(Document.open(file), 20)
    [draft] = state.rglob("*.json")
    draft.write_bytes(damage)
    assert drafts_in(file.parent) == [] and Document.open(file).layout.text == LAYOUT


def test_editing_goes_on_with_a_warning_where_no_draft_can_be_kept(file, state):
    state.write_text("a file in the folder's way")
    document = resized(Document.open(file), 20)
    assert "Save before" in document.draft_problems[0].remedy
    document.save()
    assert load(file).dice[0].size == 20 and not document.draft_problems
