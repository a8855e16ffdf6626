"""Who sent an upload. They may be renamed or erased, or lose their token, before it is stored."""

from msgspec import Struct

from arena.contest import tokens
from arena.errors import ArenaError
from arena.store.database import Transaction


class RevokedError(ArenaError):
    def __init__(self) -> None:
        cause = "The token was revoked during the upload, so nothing was stored"
        super().__init__(cause, "ask the organiser for another.")


class Sender(Struct, frozen=True):
    secret: str
    owner: str  # as they were named when the upload began

    def require_owner(self, tx: Transaction) -> str:
        """Give the owner's present name. Raises unless the token still works."""
        if token := tokens.recognise(tx, self.secret):
            return token.owner
        raise RevokedError
