"""What entrants are told of a contest. It never holds the seed. Its fields are public."""

from datetime import UTC

from msgspec import Struct
from msgspec.structs import asdict

from arena.contest.uploads import closed
from arena.perudo.rules import Rules
from arena.programs.files import MAX_BYTES
from arena.sandbox.process import MB
from arena.settings.model import Settings


class Terms(Struct, frozen=True):
    name: str
    rules: Rules
    table_size: int | None
    match_games: int | None
    move_time: float
    start_time: float
    memory: int
    upload_mb: int
    bots_per_owner: int
    closes_at: str | None
    refusal: str | None  # why uploads are not taken now

    def as_toml(self) -> str:
        """Write the rules and limits as a settings file, for an entrant to play by at home."""
        import tomli_w  # It comes with the web extra.

        keys = ("name", "table_size", "match_games", "move_time", "start_time", "memory")
        table = {key: value for key in keys if (value := getattr(self, key)) is not None}
        return tomli_w.dumps({**table, "rule": asdict(self.rules)})


def terms_of(settings: Settings, obstacle: str | None) -> Terms:
    closes = settings.closes_at
    return Terms(
        name=settings.name or "Perudo Arena",
        rules=settings.game_rules,
        table_size=settings.table_size,
        match_games=settings.match_games,
        move_time=settings.move_time,
        start_time=settings.start_time,
        memory=settings.memory,
        upload_mb=MAX_BYTES // MB,
        bots_per_owner=settings.bots_per_owner,
        closes_at=f"{closes.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if closes else None,
        refusal=obstacle or closed(settings),
    )
