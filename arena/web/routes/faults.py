"""A bot's faults and output, for its owner alone."""

from fastapi import Response

from arena.contest import private
from arena.results import faults
from arena.results.choose import named
from arena.store.database import Transaction
from arena.web.answers import SIGNED, as_json, gives, routers
from arena.web.parameters import OptionalId, TheSite, TheVisit, Which

api, pages = routers()


@pages.get("/bot/faults")
def faults_page(
    site: TheSite, visit: TheVisit, name: str, which: Which, version: OptionalId = None
) -> Response:
    visit.require_owner()

    def read(tx: Transaction) -> tuple[faults.Logs, faults.Choices]:
        logs = private.logs(tx, visit.viewer, name, version, named(tx, *which))
        return logs, faults.choices(tx, logs)

    logs, choices = site.read(read)
    return visit.page("faults", logs=logs, choices=choices)


@api.get("/bot/logs", responses=gives(faults.Logs), openapi_extra=SIGNED)
def bot_logs(
    site: TheSite,
    visit: TheVisit,
    name: str,
    which: Which,
    version: OptionalId = None,
    game: OptionalId = None,
) -> Response:
    """Your own bot's distinct faults and latest output, for one version or one game."""
    owner = visit.owner
    if game:
        return as_json(site.read(lambda tx: private.game_logs(tx, owner, name, game, version)))
    return as_json(site.read(lambda tx: private.logs(tx, owner, name, version, named(tx, *which))))
