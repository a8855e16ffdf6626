"""The owners, with their uploads and tokens, and what an organiser can do about them."""

from urllib.parse import urlencode

from fastapi import Response

from arena import text
from arena.contest import erasure, moderation, overview, private, storage, switching, tokens
from arena.results.disqualify import disqualify
from arena.store import signups, uploads
from arena.web.admin.parts import TheOffice, page_of, router
from arena.web.answers import as_file
from arena.web.forms import Form
from arena.web.parameters import OptionalId, TheVisit
from arena.web.visit import Visit

pages = router()


@pages.get("/owners")
def every_owner(office: TheOffice, visit: TheVisit) -> Response:
    return visit.page("admin/owners", dossiers=office.read(overview.dossiers).values())


@pages.get("/owner")
def owner(office: TheOffice, visit: TheVisit, name: str, page: OptionalId = None) -> Response:
    found = office.read(lambda tx: overview.dossier(tx, name))
    signup = office.read(lambda tx: signups.of(tx, found.name))
    return visit.page(
        "admin/owner",
        owner=found,
        signup=signup,
        team=office.read(lambda tx: overview.team(tx, found.name)),
        page=page_of(found.uploads, page),
        owner_bytes=office.read(lambda tx: storage.used(tx, found.name)),
        quota=storage.quota(visit.site.settings),
        size=storage.size,
    )


@pages.get("/source")
def source(office: TheOffice, visit: TheVisit, name: str, version: OptionalId = None) -> Response:
    return as_file(*office.read(lambda tx: private.source(tx, visit.viewer, name, version)))


@pages.get("/uploads")
def every_upload(
    office: TheOffice, visit: TheVisit, refused: bool = False, page: OptionalId = None
) -> Response:
    found = office.read(uploads.refused) if refused else office.read(uploads.every)
    return visit.page("admin/uploads", page=page_of(found[::-1], page), refused=refused)


@pages.post("/token")
def create_token(office: TheOffice, visit: TheVisit, form: Form) -> Response:
    name = form["name"]
    secret = office.act("Make a token", lambda database: tokens.create_one(database, name), name)
    return visit.page("admin/token", 201, secret=secret, token=visit.site.recognise(secret))


@pages.post("/revoke")
def revoke(office: TheOffice, visit: TheVisit, form: Form) -> Response:
    name = form["name"]
    whose, count = office.act("Revoke tokens", lambda database: tokens.revoke(database, name), name)
    return _back(visit, form["owner"], f"Revoked {text.counted(count, 'token')} of {whose}.")


@pages.post("/rename")
def rename(office: TheOffice, visit: TheVisit, form: Form) -> Response:
    name = office.read(lambda tx: moderation.whom(tx, form["name"])).name
    changes = office.act(
        "Rename",
        lambda database: moderation.rename(database, name, form["new"]),
        name,
        f"It was named {name}.",
    )
    return _back(visit, changes[name], f"{name} is now {changes[name]}.")


@pages.post("/mute")
def mute(office: TheOffice, visit: TheVisit, form: Form) -> Response:
    typed, undo = form["name"], bool(form["undo"])
    deed = "Unmute" if undo else "Mute"
    name = office.act(deed, lambda database: moderation.mute(database, typed, undo), typed)
    return _back(visit, name, f"The remarks of {name} are {'shown' if undo else 'hidden'}.")


@pages.post("/disqualify")
def disqualify_bot(office: TheOffice, visit: TheVisit, form: Form) -> Response:
    name, undo = form["name"], bool(form["undo"])
    deed = "Requalify" if undo else "Disqualify"
    office.act(deed, lambda database: disqualify(database, name, None, undo), name)
    return _back(visit, name, f"{name} is {'no longer ' * undo}disqualified.")


@pages.post("/erase")
def erase(office: TheOffice, visit: TheVisit, form: Form) -> Response:
    name = form["name"]
    if not form["sure"]:
        scope = office.read(lambda tx: erasure.scope(tx, name))
        return visit.page("admin/erase", name=name, scope=scope)
    gone, anonymous = office.act("Erase", lambda database: erasure.erase(database, name), name)
    stay = f" Any games stay, as {text.listed(anonymous)}." * bool(anonymous)
    return visit.redirect("/admin/owners", f"Erased {gone}.{stay}")


@pages.get("/prune")
def prunable(office: TheOffice, visit: TheVisit, name: str = "") -> Response:
    found = office.read(lambda tx: storage.scope(tx, storage.Pruning(name=name or None)))
    return visit.page("admin/prune", name=name, found=found, size=storage.size)


@pages.post("/prune")
def prune(office: TheOffice, visit: TheVisit, form: Form) -> Response:
    name, shown = form["name"], form["shown"]
    asked = storage.Pruning(name=name or None)
    done = office.act(
        "Prune" if name else "Prune everyone's old versions",
        lambda database: switching.prune_as_shown(database, asked, None, shown),
        name,
    )
    return visit.redirect("/admin/owners", f"Deleted {done}.")


def _back(visit: Visit, name: str, said: str) -> Response:
    return visit.redirect(f"/admin/owner?{urlencode({'name': name})}", said)
