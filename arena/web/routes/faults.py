"""A bot's faults and output, for its owner alone."""

from fastapi import Response

from arena.contest import private
from arena.web.answers import SIGNED, as_json, gives, routers
from arena.web.parameters import TheSite, TheVisit

api, pages = routers()


@api.get("/bot/logs", responses=gives(private.Logs), openapi_extra=SIGNED)
def bot_logs(site: TheSite, visit: TheVisit, name: str) -> Response:
    """Your own bot's latest faults and output."""
    return as_json(site.read(lambda tx: private.logs(tx, visit.owner, name)))
