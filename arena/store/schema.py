"""The tables as they are today. Any change here needs a migration; a test compares the two."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

REVISION = "0002"

# Named constraints, because a migration can only alter what it can name.
metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(referred_table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    }
)
# In SQLite only INTEGER, which is 64 bits there, makes a key the row's own id.
GameId = BigInteger().with_variant(Integer, "sqlite")

contents = Table(
    "contents",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("archive", LargeBinary, nullable=False),
)

bots = Table(
    "bots",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("current_version", Integer, nullable=False),
    Column("retired", Boolean, nullable=False),
)

versions = Table(
    "versions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("bot_id", ForeignKey("bots.id"), nullable=False),
    Column("number", Integer, nullable=False),
    Column("digest", ForeignKey("contents.digest"), nullable=False),
    Column("entry", Text, nullable=False),
    Column("filename", Text, nullable=False),
    Column("submitted_at", Text, nullable=False),
    UniqueConstraint("bot_id", "number"),
    UniqueConstraint("bot_id", "digest"),
)

tournaments = Table(
    "tournaments",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("name", Text),
    Column("setup", Text, nullable=False),  # JSON
    Column("seed", Text, nullable=False),
    Column("seed_hash", Text, nullable=False),
    Column("sandboxed", Boolean, nullable=False),
    Column("arena_version", Text, nullable=False),
    Column("started_at", Text, nullable=False),
    Column("matches", Integer, nullable=False),
    Column("games", BigInteger, nullable=False),
    Column("played_games", BigInteger, nullable=False),
    # The entrants' tallies cover the matches up to this one, all of which are played.
    Column("rated_matches", Integer, nullable=False),
)

entrants = Table(
    "entrants",
    metadata,
    Column("tournament_id", ForeignKey("tournaments.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("version_id", ForeignKey("versions.id"), nullable=False),
    Column("disqualified", Boolean, nullable=False),
    Column("mu", Double, nullable=False),
    Column("sigma", Double, nullable=False),
    Column("games", BigInteger, nullable=False),
    Column("wins", BigInteger, nullable=False),
    Column("faults", BigInteger, nullable=False),
    Index("ix_entrants_version", "version_id"),
)

assessments = Table(
    "assessments",
    metadata,
    Column("tournament_id", ForeignKey("tournaments.id"), primary_key=True, autoincrement=False),
    Column("basis", Text, nullable=False),  # what it was worked out from
    Column("confidence", Text, nullable=False),  # JSON
)

# The whole schedule is stored at the start, so resuming doesn't depend on how it was made.
matches = Table(
    "matches",
    metadata,
    Column("tournament_id", ForeignKey("tournaments.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("seating", Text, nullable=False),  # entrants' numbers by seat, as in "2,0,1"
    Column("deal_set", Integer, nullable=False),
    Column("first_game", BigInteger, nullable=False),  # the first of its games' reserved ids
    Column("games", Integer, nullable=False),
    Column("played", Boolean, nullable=False),
    sqlite_with_rowid=False,
)

seats = Table(
    "seats",
    metadata,
    Column("tournament_id", Integer, primary_key=True),
    Column("entrant", Integer, primary_key=True),
    Column("match", Integer, primary_key=True),
    Column("moves", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("slowest_seconds", Double, nullable=False),
    Column("peak_bytes", BigInteger, nullable=False),
    Column("log", LargeBinary),  # zlib
    ForeignKeyConstraint(["tournament_id", "match"], ["matches.tournament_id", "matches.number"]),
)

games = Table(
    "games",
    metadata,
    Column("id", GameId, primary_key=True, autoincrement=False),
    Column("tournament_id", Integer, nullable=False),
    Column("match", Integer, nullable=False),
    Column("places", Text, nullable=False),  # by seat, as in "3,1,2"
    Column("seal", LargeBinary, nullable=False),
    Column("play", LargeBinary, nullable=False),  # see `records.pack_play`
    ForeignKeyConstraint(["tournament_id", "match"], ["matches.tournament_id", "matches.number"]),
    Index("ix_games_match", "tournament_id", "match", "id"),
)

faults = Table(
    "faults",
    metadata,
    Column("game_id", GameId, ForeignKey("games.id"), primary_key=True),
    Column("seat", Integer, primary_key=True),
    Column("tournament_id", Integer, nullable=False),
    Column("entrant", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("message", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Index("ix_faults_entrant", "tournament_id", "entrant", "game_id"),
)

owners = Table("owners", metadata, Column("name", Text, primary_key=True))

tokens = Table(
    "tokens",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("owner", ForeignKey("owners.name"), nullable=False),
    Column("hash", Text, nullable=False, unique=True),
    Column("created_at", Text, nullable=False),
    Column("revoked", Boolean, nullable=False),
)

uploads = Table(
    "uploads",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("owner", ForeignKey("owners.name"), nullable=False),
    Column("version_id", ForeignKey("versions.id"), nullable=False),
    Column("at", Text, nullable=False),
    Column("by_organiser", Boolean, nullable=False),
)

ladders = Table(
    "ladders",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("conditions", Text, nullable=False),  # JSON
    Column("current", Boolean, nullable=False),
    Column("assessed", Text),  # JSON
)

batches = Table(
    "batches",
    metadata,
    Column("tournament_id", ForeignKey("tournaments.id"), primary_key=True, autoincrement=False),
    Column("ladder_id", ForeignKey("ladders.id"), nullable=False),
    Column("round", Integer, nullable=False),
    Column("served", Text, nullable=False),  # JSON
    Column("rated", Boolean, nullable=False),
)

# A version's tally on a ladder, after each batch that it played in.
rungs = Table(
    "rungs",
    metadata,
    Column("ladder_id", ForeignKey("ladders.id"), primary_key=True),
    Column("version_id", ForeignKey("versions.id"), primary_key=True),
    Column("tournament_id", ForeignKey("tournaments.id"), primary_key=True),
    Column("mu", Double, nullable=False),
    Column("sigma", Double, nullable=False),
    Column("games", BigInteger, nullable=False),
    Column("wins", BigInteger, nullable=False),
    Column("faults", BigInteger, nullable=False),
)
