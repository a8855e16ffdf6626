"""Signing up, in and out."""

import re

from fastapi import Depends, HTTPException, Response

from arena.contest import signup
from arena.contest.admission import TooOftenError
from arena.errors import UsageError
from arena.web import forms
from arena.web.answers import routers
from arena.web.parameters import TheSite, TheVisit
from arena.web.problems import UNKNOWN_TOKEN
from arena.web.visit import Visit

api, pages = routers()

# A browser takes two slashes, or a backslash, for the start of another site's address.
_OUR_PATH = re.compile(r"/(?!/)[!-\[\]-~]*")
_WAITING = "The organiser has not approved that token yet; try it again later."


@pages.get("/sign-in")
def sign_in_form(visit: TheVisit) -> Response:
    return visit.page("sign_in", problem=None, back="")


@pages.post("/sign-in")
def sign_in(site: TheSite, visit: TheVisit, form: forms.OpenForm) -> Response:
    secret, back = form["token"], form["back"]
    token = site.recognise(secret)
    if not token:
        why = _WAITING if site.read(lambda tx: signup.is_waiting(tx, secret)) else UNKNOWN_TOKEN
        return visit.page("sign_in", 403, problem=why, back=back)
    if not _OUR_PATH.fullmatch(back):
        back = "/admin" if token.organiser else "/home"
    return visit.remember(secret, visit.redirect(back))


# It asks for no form key, so that it works from a page that was loaded under an earlier token.
@pages.post("/sign-out", dependencies=[Depends(forms.same_origin)])
def sign_out(visit: TheVisit) -> Response:
    return visit.remember(None, visit.redirect("/sign-in", "You are signed out."))


async def _signups_are_taken(site: TheSite) -> None:
    if site.settings.signup == "closed":
        raise HTTPException(403, "This site takes no sign-ups; ask the organiser for a token.")


@pages.get("/sign-up", dependencies=[Depends(_signups_are_taken)])
def sign_up_form(visit: TheVisit) -> Response:
    return _sign_up_page(visit, 200, "", {})


@pages.post("/sign-up", dependencies=[Depends(_signups_are_taken)])
def sign_up(site: TheSite, visit: TheVisit, form: forms.OpenForm) -> Response:
    given = (form["name"], form["note"], bool(form["agreed"]))
    try:
        secret = site.change(lambda database: signup.sign_up(database, site.settings, *given))
    except TooOftenError as error:
        answer = _sign_up_page(visit, 429, str(error), form)
        answer.headers["Retry-After"] = str(error.seconds)
        return answer
    except UsageError as error:
        return _sign_up_page(visit, 400, str(error), form)
    visit.token = site.recognise(secret)
    answer = visit.page("signed_up", 201, secret=secret)
    answer.headers["Cache-Control"] = "no-store"
    return visit.remember(secret, answer) if visit.token else answer


def _sign_up_page(visit: Visit, status: int, problem: str, form: object) -> Response:
    shown = {"terms": visit.site.terms(), "most_note": signup.MOST_NOTE}
    return visit.page("sign_up", status, problem=problem, typed=form, **shown)
