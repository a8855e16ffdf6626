"""What entrants are told of a contest. It never holds the seed. Its fields are public."""

from datetime import UTC

from msgspec import Struct
from msgspec.structs import asdict

from arena.contest.uploads import closed
from arena.languages.registry import LANGUAGES
from arena.perudo.rules import Rules
from arena.programs import build
from arena.programs.files import USUAL_MB
from arena.sandbox import packages
from arena.settings.model import Settings


class Offer(Struct, frozen=True):
    """What this host gives its entrants."""

    languages: tuple[str, ...]  # as `arena new` takes them
    packages: dict[str, str]  # with their versions
    obstacle: str | None  # why it can take no upload


class Terms(Struct, frozen=True):
    name: str
    rules: Rules
    table_size: int | None
    match_games: int | None
    move_time: float
    start_time: float
    time_bank: float
    memory: int
    upload_mb: int
    languages: tuple[str, ...]
    packages: dict[str, str]
    bots_per_owner: int
    closes_at: str | None
    refusal: str | None  # why uploads are not taken now

    def as_toml(self) -> str:
        """Write the rules and limits as a settings file, for an entrant to play by at home."""
        import tomli_w  # It comes with the web extra.

        keys = ("name", "table_size", "match_games", "move_time", "start_time", "memory")
        table = {key: value for key in keys if (value := getattr(self, key)) is not None}
        # Only where they are set, so that an entrant's older arena can otherwise read the file.
        newer = {
            "time_bank": self.time_bank,
            "packages": list(self.packages),
            "max_size": self.upload_mb != USUAL_MB and self.upload_mb,
        }
        table |= {key: value for key, value in newer.items() if value}
        return tomli_w.dumps({**table, "rule": asdict(self.rules)})


def find_offer(settings: Settings, obstacle: str | None) -> Offer:
    """Try this host's compilers, and raise unless it has the contest's packages."""
    versions = packages.versions(settings.packages)
    usable = [key for key, each in LANGUAGES.items() if not build.obstacle(each, not obstacle)]
    return Offer(tuple(usable), versions, obstacle)


def terms_of(settings: Settings, offer: Offer) -> Terms:
    closes = settings.closes_at
    return Terms(
        name=settings.name or "Perudo Arena",
        rules=settings.game_rules,
        table_size=settings.table_size,
        match_games=settings.match_games,
        move_time=settings.move_time,
        start_time=settings.start_time,
        time_bank=settings.time_bank,
        memory=settings.memory,
        upload_mb=settings.max_size,
        languages=offer.languages,
        packages=offer.packages,
        bots_per_owner=settings.bots_per_owner,
        closes_at=f"{closes.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}" if closes else None,
        refusal=offer.obstacle or closed(settings),
    )
