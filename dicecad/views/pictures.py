"""A set's pictures as PNG files."""

import io
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image

from dicecad.files import file_stem, write_all
from dicecad.solid.solid import Solid
from dicecad.views.sheet import sheet_picture
from dicecad.views.shots import corners_picture, set_picture
from dicecad.views.skin import Skin, skin_of


def png_bytes(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "PNG", compress_level=3)
    return buffer.getvalue()


def render(name: str, solids: Sequence[Solid], folder: Path) -> tuple[Path, ...]:
    """Write `set.png`, and `<die>.corners.png` and `<die>.faces.png` for each die, into `folder/<name>`."""
    folder = folder / file_stem(name)

    def of_die(skin: Skin) -> tuple[bytes, bytes]:
        return png_bytes(corners_picture(skin)), png_bytes(sheet_picture(skin))

    # Threads are enough: numpy and Pillow release the interpreter while they work.
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        skins = list(pool.map(skin_of, solids))
        whole = pool.submit(lambda: png_bytes(set_picture(skins)))
        pairs = list(pool.map(of_die, skins))
    files = {folder / "set.png": whole.result()}
    for solid, (corners, faces) in zip(solids, pairs, strict=True):
        files[folder / f"{file_stem(solid.name)}.corners.png"] = corners
        files[folder / f"{file_stem(solid.name)}.faces.png"] = faces
    return write_all(files)
