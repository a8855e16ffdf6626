"""Gathers the routes, and puts them under the site's path."""

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from arena import __version__
from arena.errors import ArenaError
from arena.web import answers, guard
from arena.web.admin import competitions, desk, owners
from arena.web.finals import Finals
from arena.web.lingering import Lingering
from arena.web.preview import PREVIEW, Preview
from arena.web.render import STATIC
from arena.web.routes import access, boards, bots, entering, faults, games, guide, home, lists
from arena.web.site import Site

ROUTERS = [
    router
    for subject in (entering, boards, bots, games, lists, faults, home, access, guide)
    for router in (subject.api, subject.pages)
]
ADMIN_ROUTERS = [subject.pages for subject in (desk, owners, competitions)]
PREVIEWED_ROUTERS = [one.pages for one in (boards, bots, games, lists, faults)]


def make_app(site: Site, preview: Preview, finals: Finals) -> FastAPI:
    # The interactive docs are left out because they load from another host.
    app = FastAPI(title="Perudo Arena", version=__version__, docs_url=None, redoc_url=None)
    app.state.finals = finals
    for router in (*ROUTERS, *ADMIN_ROUTERS):
        app.include_router(router)
    for router in PREVIEWED_ROUTERS:
        app.include_router(router, prefix=PREVIEW)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(guard.Gate, site=site, preview=preview)
    app.add_middleware(_AsRouted, root=site.links.root)
    app.add_middleware(Lingering)
    for kind in (ArenaError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, guard.explain)
    app.openapi()["components"] = answers.components()
    return app


class _AsRouted:
    """Has HEAD answered as GET is, and takes a path with or without the site's own before it."""

    def __init__(self, app: ASGIApp, root: str) -> None:
        self._app = app
        self._root = root

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        root, path, method = self._root, scope["path"], scope["method"]
        within = path.removeprefix(root) if f"{path}/".startswith(f"{root}/") else path
        changes = {
            "root_path": root,
            "path": root + (within or "/"),
            # The server goes by its own scope, and so leaves the body out.
            "method": "GET" if method == "HEAD" else method,
        }
        await self._app({**scope, **changes}, receive, send)
