"""Signing in and out."""

from fastapi import Depends, Response

from arena.web import forms
from arena.web.answers import routers
from arena.web.parameters import TheVisit
from arena.web.problems import UNKNOWN_TOKEN

api, pages = routers()


@pages.get("/sign-in")
def sign_in_form(visit: TheVisit) -> Response:
    return visit.page("sign_in", problem=None)


@pages.post("/sign-in")
def sign_in(visit: TheVisit, form: forms.OpenForm) -> Response:
    secret = form["token"]
    if not visit.site.recognise(secret):
        return visit.page("sign_in", 403, problem=UNKNOWN_TOKEN)
    return visit.remember(secret, visit.redirect("/home"))


# It asks for no form key, so that it works from a page that was loaded under an earlier token.
@pages.post("/sign-out", dependencies=[Depends(forms.same_origin)])
def sign_out(visit: TheVisit) -> Response:
    return visit.remember(None, visit.redirect("/sign-in", "You are signed out."))
