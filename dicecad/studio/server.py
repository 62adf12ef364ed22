"""Serving the studio on this machine."""

import asyncio
import mimetypes
import secrets
import socket
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from dicecad.api.document import Document, drafts_in
from dicecad.errors import DiceError, InputError

try:
    import uvicorn
    from fastapi import FastAPI, Response
    from nicegui import app, ui
except ImportError:
    raise InputError(
        "the studio needs NiceGUI, which is not installed.",
        'In dicecad\'s folder, run: pip install ".[view]"\n'
        'If it was installed as a tool, run: uv tool install ".[view]", or: pipx install --force ".[view]"',
    ) from None

from dicecad.studio.frame import show
from dicecad.studio.guard import Guard
from dicecad.studio.session import Session

HOST = "127.0.0.1"
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="3.5"'
    ' fill="#3d5ac4"/><path d="M4.5 11.5h0M8 8h0M11.5 4.5h0" stroke="#fff" stroke-width="3"'
    ' stroke-linecap="round"/></svg>'
)


def serve(
    source: str | None,
    on_ready: Callable[[str], None],
    *,
    overrides: Sequence[str] = (),
    port: int = 0,
    output: Path | None = None,
) -> None:
    """Run until interrupted. `on_ready` is given the address. With `output`, made files are also kept there.

    With no layout, it takes up the latest unsaved work in the current folder, or else shows the gallery.
    """
    start = source or next(iter(drafts_in(Path())), None)
    document = None if start is None else Document.open(start)
    if document:
        document.overrides = overrides
    try:
        listener = socket.create_server((HOST, port))
    except OSError:
        what = f"port {port} is in use, or closed to you."
        raise InputError(what, "Choose another with --port, or leave it out.") from None
    port, key = listener.getsockname()[1], secrets.token_urlsafe(18)
    session = Session(document.path.parent if document else Path.cwd(), output)

    _add_routes(session)
    app.on_startup(partial(session.begin, document))
    app.on_startup(lambda: on_ready(f"http://{HOST}:{port}/{key}/"))
    app.on_shutdown(session.end)
    outer = FastAPI(openapi_url=None)
    ui.run_with(
        outer,
        title="dicecad studio",
        favicon=_ICON,
        dark=None,
        language="en-US",
        mount_path=f"/{key}",
        tailwind=False,
        reconnect_timeout=30,
        binding_refresh_interval=None,
        gzip_middleware_factory=None,  # there is no network to spare
        show_welcome_message=False,
    )
    config = uvicorn.Config(Guard(outer, port, key), log_level="error", timeout_graceful_shutdown=1)
    asyncio.run(uvicorn.Server(config).serve([listener]))


def _add_routes(session: Session) -> None:
    @ui.page("/", response_timeout=30)
    def page() -> None:
        show(session)

    @app.get("/mesh/{token}")
    async def mesh(token: str) -> Response:
        found = (one.preview.mesh for one in session.dice if one.preview and one.token == token)
        return Response(next(found, b""), media_type="application/octet-stream")

    @app.get("/sample/{kind}/{name}")
    async def sample(kind: str, name: str) -> Response:
        try:
            return Response(await session.sample(kind, name), media_type="image/svg+xml")
        except (DiceError, KeyError):
            return Response('<svg xmlns="http://www.w3.org/2000/svg"/>', media_type="image/svg+xml")

    @app.get("/file/{name}")
    async def file(name: str) -> Response:
        data = next((made.files[name] for made in session.downloads.values() if name in made.files), None)
        if data is None:
            return Response("The layout has changed since this was made. Make it again.", 404)
        kind = mimetypes.guess_type(name)[0] if name.endswith((".png", ".html")) else None
        # A report runs its own script, but as a stranger to the studio.
        headers = {
            "content-security-policy": "sandbox allow-scripts allow-modals",
            "cache-control": "no-store",
        }
        return Response(data, media_type=kind or "application/octet-stream", headers=headers)
