"""The API, described for a person."""

from fastapi import Request, Response

from arena.web.answers import routers
from arena.web.parameters import TheVisit

api, pages = routers()


@pages.get("/api-guide")
def guide(request: Request, visit: TheVisit) -> Response:
    return visit.page("guide", paths=request.app.openapi()["paths"])
