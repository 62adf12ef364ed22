"""The studio, through what people do in a browser."""

import http.client
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit
from zipfile import ZipFile

import pytest
from workshop import HEED_CTRL_C

from dicecad import load

MARKUP = '<b>&"'
LAYOUT = """# My pair
defaults: {shape: d6, tolerance: 0.05, marks: text}   # coarse
dice:
  - name: '<b>&"'
    colour: "#c00000"   # red
  - {name: box, shape: {type: cuboid, lengths: [15, 16, 18]}, colour: "#0000c0"}
"""
LOGO = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M1 1h7v3H4v4H1z"/></svg>'


@pytest.fixture
def expect(missing):
    try:
        import nicegui  # noqa: F401
        from playwright.sync_api import expect
    except ImportError as error:
        missing(error.name)
    expect.set_options(timeout=90_000)
    return expect


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/pair.yaml").write_text(LAYOUT)
    return tmp_path / "mine"


@contextmanager
def served(folder, *words):
    """The address of the real command. It must end cleanly on Ctrl-C."""
    environment = os.environ | {"XDG_STATE_HOME": str(folder.parent / "state")}
    environment.pop("PYTEST_CURRENT_TEST", None)  # NiceGUI would take it for one of its own tests
    command = [sys.executable, "-m", "dicecad", *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=folder, env=environment, preexec_fn=HEED_CTRL_C, **pipes) as process:
        try:
            yield process.stdout.readline().strip()
            if os.name == "posix":
                process.send_signal(signal.SIGINT)
                out, err = process.communicate(timeout=60)
                assert (process.returncode, out, err.count("\n")) == (0, "", 1), err
        finally:
            process.kill()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def go_to(page, name):
    page.get_by_role("tab", name=name).click()


def face(page, name):
    return page.get_by_role("button", name=name, exact=False).and_(page.locator(".face"))


def test_from_nothing_to_the_files_that_the_command_makes(tab, expect, folder, cli, tmp_path):
    page = tab.page
    with served(folder, "studio", "--no-browser") as address:
        page.goto(address)
        press(page, "Start from nothing")
        face(page, "Face 6: 6").click()
        press(page, "Icon")
        page.get_by_label("Search the icons").fill("skull")
        page.get_by_role("button", name="skull-outline", exact=True).wait_for()
        press(page, "skull")
        face(page, "Face 6: skull").wait_for()

        face(page, "Face 1: 1").click()
        expect(page.get_by_label("Label", exact=True)).to_have_value("1")
        with page.expect_file_chooser() as chooser:
            press(page, "Drawing or picture")
        chooser.value.set_files({"name": "my logo.svg", "mimeType": "image/svg+xml", "buffer": LOGO})
        face(page, "Face 1: my logo").wait_for()
        press(page, "Add a part")
        part = page.get_by_role("button", name="Part 2. The arrow keys move it.")
        part.focus()
        page.keyboard.press("ArrowUp")
        expect(page.get_by_label("Right, up in mm")).not_to_have_value("")
        page.get_by_label("Colour", exact=True).fill("gold")
        expect(part.locator("path").first).to_have_attribute("fill", "#ffd700")

        press(page, "Add a die")
        press(page, "d8")
        face(page, "Face 8: 8").wait_for()
        press(page, "Copy the die")
        press(page, "Die d8-2")
        press(page, "Remove the die")
        expect(page.get_by_role("button", name="Die d8-2")).to_have_count(0)
        press(page, "Move it earlier")
        go_to(page, "Finish")
        page.get_by_text("The layout's text").click()
        with page.expect_download() as download:
            press(page, "Download the layout")
        ZipFile(download.value.path()).extractall(tmp_path / "away")
        logo = load(tmp_path / "away/dice.yaml").dice[1].faces[0].parts[0].svg
        assert logo.is_relative_to(tmp_path / "away") and logo.read_bytes() == LOGO
        assert sorted(path.name for path in folder.iterdir()) == ["pair.yaml"]

        press(page, "Save")
        page.get_by_label("File name").fill("pair")
        press(page, "Save here")
        page.get_by_text("is already there").wait_for()
        page.get_by_label("File name").fill("../game")
        press(page, "Save here")
        page.get_by_text("Saved", exact=True).wait_for()
        [saved] = set(folder.glob("*.yaml")) - {folder / "pair.yaml"}
        assert (folder / "pair.yaml").read_text() == LAYOUT and str(tmp_path) not in saved.read_text()
        d8, d6 = load(saved).dice
        assert (d8.name, d6.faces[5].value, d6.faces[0].parts[0].svg.read_bytes()) == ("d8", 6, LOGO)

        go_to(page, "Finish")
        page.get_by_role("checkbox", name="A box").click()
        press(page, "Make the files")
        cli("build", saved, "--box")
        for name in ("d6.stl", "box-lid.stl"):
            with page.expect_download() as download:
                page.get_by_role("link", name=name).click()
            assert (
                download.value.path().read_bytes() == (tmp_path / "output" / saved.stem / name).read_bytes()
            )
        expect(page.get_by_role("img", name="box-lid.printed.png")).not_to_have_js_property("naturalWidth", 0)
        assert tab.hosts == {urlsplit(address).netloc} and not tab.errors


def test_the_layout_is_the_document(tab, expect, folder, share):
    page, layout = tab.page, folder / "pair.yaml"
    with served(folder, "view", "pair.yaml", "-o", ".") as address:
        page.goto(address)
        page.get_by_text("d6, 16 mm").wait_for()
        assert page.get_by_role("button", name=f"Die {MARKUP}").is_visible() and not page.locator("b").count()
        model = page.get_by_role("img", name=f"A model of {MARKUP}")
        assert any(share(tab.pixels(model), 0) > 0.05 for _ in range(30))
        box = model.bounding_box()
        face(page, "Face 2").click()
        expect(face(page, "Face 2")).to_have_attribute("aria-pressed", "true")
        for _ in range(15):  # half a turn
            model.press("ArrowDown")
        model.click(position={"x": box["width"] / 2, "y": box["height"] / 2})
        expect(face(page, "Face 5")).to_have_attribute("aria-pressed", "true")

        go_to(page, "Die")
        size = page.get_by_label("Size, mm, this die")
        size.fill("big")
        error = page.get_by_role("alert").filter(has_text="is not a number")
        assert 0 < error.bounding_box()["y"] - size.bounding_box()["y"] < 60
        assert page.get_by_text("d6, 16 mm").is_visible()
        size.fill("21")  # beside a cuboid that has lengths
        page.get_by_text("d6, 21 mm").wait_for()
        page.keyboard.press("Control+z")
        page.get_by_text("d6, 16 mm").wait_for()
        press(page, "Redo")
        page.get_by_text("d6, 21 mm").wait_for()
        page.reload()
        page.get_by_text("d6, 21 mm").wait_for()
        page.goto("about:blank")
    assert layout.read_text() == LAYOUT

    with served(folder, "studio", "--no-browser") as address:
        page.goto(address)
        page.get_by_text("d6, 21 mm").wait_for()
        layout.write_text(LAYOUT.replace("My pair", "Theirs"))
        press(page, "Keep mine")
        page.keyboard.press("Control+s")
        page.get_by_text("Saved", exact=True).wait_for()
        assert layout.read_text() == LAYOUT.replace("# red\n", "# red\n    size: 21\n")

        layout.write_text(LAYOUT.replace("tolerance: 0.05", "size: '<i>'"))
        page.get_by_role("alert").filter(has_text="pair.yaml:2").filter(has_text="<i>").wait_for()
        assert page.get_by_text("d6, 21 mm").is_visible()
        layout.write_text("dice: [")
        page.get_by_role("alert").filter(has_text="not valid YAML").wait_for()
        layout.write_text(LAYOUT.replace("shape: d6", "shape: d8"))
        page.get_by_text("d8, 15 mm").wait_for()
        page.goto("about:blank")


def test_the_odds_and_the_bias_follow_the_dice_on_a_phone(tab, expect, folder):
    page = tab.page
    page.set_viewport_size({"width": 390, "height": 800})
    with served(folder, "view", "sicherman", "--set", "tolerance=0.05") as address:
        page.goto(address)
        go_to(page, "Odds")
        page.get_by_text('"sums_like: 2d6" holds').wait_for()
        page.get_by_label("Dice to roll").fill("2 lwo")
        page.get_by_role("alert").filter(has_text="low").wait_for()
        page.get_by_label("Dice to roll").fill("2 low")
        page.get_by_role("row").filter(has_text="5/18").first.wait_for()  # 10 of 36 ways make 5
        page.get_by_label("Compare").fill("value")
        refusal = page.get_by_role("alert").filter(has_text="no other pool")
        assert "--" not in refusal.inner_text()
        page.get_by_label("Against the pool").fill("high")
        page.get_by_role("cell", name="ties").first.wait_for()
        expect(refusal).to_have_count(0)
        page.get_by_label("Sums like").fill("2d8")
        page.get_by_role("alert").filter(has_text="fails").wait_for()
        page.get_by_label("Sums like").fill("")

        go_to(page, "Bias")
        page.get_by_role("columnheader", name="likely").wait_for()
        page.get_by_label("Balance").click()
        page.get_by_role("option", name="marks").click()
        page.get_by_text("Centre of mass 0.").wait_for()
        page.get_by_label("Weight of 4").fill("1.3")
        press(page, "Solve")
        page.get_by_role("status").filter(has_text="Solving").wait_for()
        press(page, "Cancel")
        page.get_by_role("status").filter(has_text="Stopped").wait_for()
        press(page, "Remove the weights")
        page.get_by_role("status").filter(has_text="Ready").wait_for()

        go_to(page, "Face")
        page.get_by_label("Shown as").click()
        page.get_by_role("option", name="text").click()
        page.get_by_label("Scale").fill("0.4")
        face(page, "too fine").first.wait_for()
        for name in ("Face", "Die", "Odds", "Bias", "Finish"):
            go_to(page, name)
            expect(page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
            assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.goto("about:blank")


def test_a_label_can_be_changed_in_firefox(firefox, expect, folder):
    with served(folder, "view", "pair.yaml") as address:
        firefox.goto(address, (1200, 800))
        firefox.wait_for("document.querySelector('input[aria-label=Label]')?.value === '6'")
        firefox.evaluate(
            "(box => (box.focus(), box.select()))(document.querySelector('input[aria-label=Label]'))"
        )
        keys = [{"type": kind, "value": "A"} for kind in ("keyDown", "keyUp")]
        typing = [{"type": "key", "id": "keys", "actions": keys}]
        firefox.send("input.performActions", context=firefox.context, actions=typing)
        firefox.wait_for("!!document.querySelector('[aria-label^=\"Face 6: A\"]')")
        assert firefox.errors == []
        firefox.goto("about:blank")


def test_it_answers_only_its_own_page_at_the_address_with_the_key(expect, folder):
    with served(folder, "studio", "pair.yaml", "--no-browser") as address:
        _, host, home, *_ = urlsplit(address)

        def status(path, method="GET", **headers):
            connection = http.client.HTTPConnection(host, timeout=60)
            connection.request(
                method, path, headers={name.replace("_", "-"): text for name, text in headers.items()}
            )
            with connection.getresponse() as response:
                return response.status

        upgrade = {
            "Connection": "Upgrade",
            "Upgrade": "websocket",
            "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
            "Sec-WebSocket-Version": "13",
        }
        way = "_nicegui_ws/socket.io/?EIO=4&transport=websocket"
        assert host.startswith("127.0.0.1:") and status(home) == 200
        assert status(home + way, Origin=f"http://{host}", **upgrade) == 101
        assert {
            status("/"),
            status(home[:-2] + "/"),
            status(home, Host="dice.example"),
            status(home, Origin="http://127.0.0.1:1"),
            status(home + way, Origin="http://127.0.0.1:1", **upgrade),
            status(home + way, **upgrade),
            status(f"/{way}", Origin=f"http://{host}", **upgrade),
        } == {403}
        assert status(home, "POST", Content_Length="31000000") == 413
        assert status(home + "file/pair.yaml") == 404


def test_a_port_in_use_is_named(expect, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is in use" in cli("view", "standard", "--port", port, status=2).stderr


def test_without_its_extra_the_command_says_how_to_get_it(cli, tmp_path):
    (tmp_path / "nicegui.py").write_text(
        "raise ModuleNotFoundError('nicegui')"
    )  # found first, in this folder
    assert 'pip install ".[view]"' in cli("studio", status=2).stderr
