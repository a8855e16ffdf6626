"""The organiser's first page, with the sign-ups and the announcement, and the log."""

from fastapi import Response

from arena.contest import announcing, signup
from arena.store import actions, announcement, signups
from arena.web.admin.parts import TheOffice, page_of, router
from arena.web.forms import Form
from arena.web.parameters import OptionalId, TheVisit

pages = router()


@pages.get("")
def desk(office: TheOffice, visit: TheVisit) -> Response:
    return visit.page(
        "admin/desk",
        waiting=office.read(signups.waiting),
        announced=office.read(announcement.get),
        most=announcing.MOST_CHARACTERS,
        ladder_runs=visit.site.is_running(None),
    )


@pages.post("/announce")
def announce(office: TheOffice, visit: TheVisit, form: Form) -> Response:
    words = form["words"]
    deed = "Announce" if words else "Take the announcement down"
    # Its words are not logged, since they may name someone who is erased later.
    office.act(deed, lambda database: announcing.announce(database, words))
    return visit.redirect("/admin", f"The announcement is {'up' if words else 'down'}.")


@pages.post("/approve")
def approve(office: TheOffice, visit: TheVisit, form: Form) -> Response:
    typed = form["name"]
    name = office.act("Approve a sign-up", lambda database: signup.approve(database, typed), typed)
    return visit.redirect("/admin", f"The token of {name} now works.")


@pages.post("/decline")
def decline(office: TheOffice, visit: TheVisit, form: Form) -> Response:
    name = office.act("Decline a sign-up", lambda database: signup.decline(database, form["name"]))
    return visit.redirect("/admin", f"Declined the sign-up of {name}.")


@pages.get("/log")
def log(office: TheOffice, visit: TheVisit, page: OptionalId = None) -> Response:
    return visit.page("admin/log", page=page_of(office.read(actions.every), page))
