"""Starting and publishing a final, and the reports on any competition, even a held one."""

from typing import Annotated

from fastapi import Depends, Request, Response

from arena import text
from arena.classroom import grades
from arena.classroom.sources import examine_sources
from arena.results.choose import choose, named
from arena.results.collusion import examine
from arena.store import competitions
from arena.tournament import start
from arena.web.admin.parts import TheOffice, router
from arena.web.answers import as_file
from arena.web.finals import Finals
from arena.web.forms import Form
from arena.web.parameters import Id, OptionalId, TheVisit, Which

pages = router()
_LIST = "/admin/competitions"


async def _finals(request: Request) -> Finals:
    finals: Finals = request.app.state.finals
    return finals


TheFinals = Annotated[Finals, Depends(_finals)]


@pages.get("/competitions")
def every_competition(office: TheOffice, visit: TheVisit, finals: TheFinals) -> Response:
    # Asked first, so that a run that ends meanwhile is not shown as stopped.
    busy = finals.is_busy
    tournaments, ladders = office.read(competitions.tournaments), office.read(competitions.ladders)
    shown = {"tournaments": tournaments, "ladders": ladders, "finals": finals, "busy": busy}
    return visit.page("admin/competitions", 200, **shown)


@pages.post("/final")
def start_final(office: TheOffice, visit: TheVisit, finals: TheFinals, form: Form) -> Response:
    name, games, hold = form["name"], form["games"], bool(form["hold"])
    office.act(
        "Ask for a held final" if hold else "Ask for a final",  # It may yet fail to start.
        lambda _: finals.start(name, games, hold),
        detail=text.one_line(name, 200),
    )
    return visit.redirect(f"{_LIST}#tournaments")


@pages.post("/tournaments/{number}/resume")
def resume(office: TheOffice, visit: TheVisit, finals: TheFinals, number: Id, _: Form) -> Response:
    office.act(f"Ask to resume tournament {number}", lambda _: finals.resume(number))
    return visit.redirect(f"{_LIST}#tournaments")


@pages.post("/tournaments/{number}/cancel")
def cancel(office: TheOffice, visit: TheVisit, number: Id, form: Form) -> Response:
    if not form["sure"]:
        return visit.page("admin/cancel", tournament=office.read(lambda tx: named(tx, number)))
    office.act(f"Cancel tournament {number}", lambda database: start.cancel(database, number))
    return visit.redirect(_LIST, f"The rest of tournament {number} is cancelled.")


@pages.post("/tournaments/{number}/publish")
def publish(office: TheOffice, visit: TheVisit, number: Id, _: Form) -> Response:
    office.act(f"Publish tournament {number}", lambda database: start.publish(database, number))
    return visit.redirect(_LIST, f"Tournament {number} is now public.")


@pages.get("/grades")
def graded(office: TheOffice, visit: TheVisit, which: Which) -> Response:
    chosen = office.read(lambda tx: choose(tx, *which))
    found = office.read(lambda tx: grades.grades(tx, chosen))
    return visit.page("admin/grades", competition=chosen, grades=found)


@pages.get("/grades.csv")
def grades_file(office: TheOffice, which: Which) -> Response:
    found = office.read(lambda tx: grades.grades(tx, choose(tx, *which)))
    return as_file("grades.csv", text.as_csv([grades.COLUMNS, *grades.rows(found)], for_excel=True))


@pages.get("/collusion")
def collusion(office: TheOffice, visit: TheVisit, which: Which) -> Response:
    chosen = office.read(lambda tx: choose(tx, *which))
    report = office.read(lambda tx: examine(tx, chosen))
    return visit.page("admin/collusion", competition=chosen, report=report)


@pages.get("/copies")
def copies(office: TheOffice, visit: TheVisit, tournament: OptionalId = None) -> Response:
    chosen = office.read(lambda tx: named(tx, tournament))
    found = office.read(lambda tx: examine_sources(tx, None, chosen, ()))
    return visit.page("admin/copies", competition=chosen, sources=found)
