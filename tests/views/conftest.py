import io
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

FLAGS = [
    "--disable-gpu",
    "--enable-unsafe-swiftshader",  # WebGL without a graphics card
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Tab:
    """A browser tab that notes every address asked for, and lets none but 127.0.0.1 be reached."""

    def __init__(self, browser, size):
        self.context = browser.new_context(viewport=dict(zip(("width", "height"), size, strict=True)))
        self.page = self.context.new_page()
        self.page.set_default_timeout(90_000)
        self.asked, self.errors = [], []
        self.context.on("request", lambda request: self.asked.append(request.url))
        self.page.on("websocket", lambda socket: self.asked.append(socket.url))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", lambda note: note.type == "error" and self.errors.append(note.text))

    @property
    def hosts(self):
        return {urlsplit(url.removeprefix("blob:")).netloc for url in self.asked} - {""}

    def pixels(self, locator=None):
        shot = (locator or self.page).screenshot()
        return np.asarray(Image.open(io.BytesIO(shot)).convert("RGB"), int)


@pytest.fixture
def tab(program, missing):
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        missing("playwright")
    nowhere = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=[*FLAGS, nowhere])
        yield Tab(browser, (900, 640))
        browser.close()


@pytest.fixture(scope="session")
def share():
    """Call with pixels and a channel (0 red, 1 green, 2 blue), for the share in which it plainly leads."""

    def leading(pixels, channel):
        pixels = np.asarray(pixels, int)
        return float((pixels[..., channel] > np.delete(pixels, channel, -1).max(axis=-1) + 50).mean())

    return leading
