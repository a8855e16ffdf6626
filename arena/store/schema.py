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
    false,
)

REVISION = "0007"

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
    Column("disqualified", Boolean, nullable=False, server_default=false()),
    Column("erased", Boolean, nullable=False, server_default=false()),
)

# The names of bots, and of owners, whose remarks the public is not shown.
mutes = Table("mutes", metadata, Column("name", Text, primary_key=True))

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
    Column("other_main", Text),
    Column("source", ForeignKey("contents.digest", name="fk_versions_source")),  # if it was built
    Column("pruned", Boolean, nullable=False, server_default=false()),  # Its files are gone.
    UniqueConstraint("bot_id", "number"),
    UniqueConstraint("bot_id", "digest"),
)

# Tournaments and ladders.
competitions = Table(
    "competitions",
    metadata,
    Column("id", Integer, primary_key=True, autoincrement=False),
    Column("name", Text),  # A ladder's is that of its season.
    Column("setup", Text, nullable=False),  # JSON
    Column("seed", Text, nullable=False),  # empty for a ladder, whose matches have their own
    Column("seed_hash", Text, nullable=False),
    Column("sandboxed", Boolean, nullable=False),
    Column("arena_version", Text, nullable=False),
    Column("started_at", Text, nullable=False),
    Column("matches", Integer, nullable=False),
    Column("games", BigInteger, nullable=False),
    Column("played_games", BigInteger, nullable=False),
    # The entrants' tallies cover the matches up to this one.
    Column("rated_matches", Integer, nullable=False),
    Column("number", Integer),  # a tournament's; a ladder has none
    Column("current", Boolean, nullable=False, server_default=false()),  # true of one ladder
    Column("cancelled", Boolean, nullable=False, server_default=false()),
    # The games that cancelled extensions and stages did not use. They are not among `games`, but
    # their ids stay reserved.
    Column("dropped_games", BigInteger, nullable=False, server_default="0"),
    Column("plan", Text),  # JSON: how to draw up the matches that have no row yet
    # JSON: the plan of each stage that has been drawn, if it is played in stages
    Column("stages", Text, nullable=False, server_default="[]"),
    Column("held", Boolean, nullable=False, server_default=false()),  # from the public
    Index("ix_competitions_number", "number", unique=True),
)

entrants = Table(
    "entrants",
    metadata,
    Column("competition_id", ForeignKey("competitions.id"), primary_key=True),
    Column("number", Integer, primary_key=True),  # on a ladder, the version's id
    Column("version_id", ForeignKey("versions.id"), nullable=False),
    Column("disqualified", Boolean, nullable=False),
    Column("mu", Double, nullable=False),
    Column("sigma", Double, nullable=False),
    Column("games", BigInteger, nullable=False),
    Column("wins", BigInteger, nullable=False),
    Column("faults", BigInteger, nullable=False),
    Column("set_aside", Text),  # why a ladder can't run it just now
    # It is not ranked, since another version has its place, its joining was cancelled, or it was
    # not active when its ladder ended.
    Column("withdrawn", Boolean, nullable=False, server_default=false()),
    Index("ix_entrants_version", "version_id"),
)

# An entrant's rating on a ladder, after so many games.
rating_history = Table(
    "rating_history",
    metadata,
    Column("competition_id", ForeignKey("competitions.id"), primary_key=True),
    Column("entrant", Integer, primary_key=True),
    Column("games", BigInteger, primary_key=True),
    Column("at", Text, nullable=False),
    Column("mu", Double, nullable=False),
    Column("sigma", Double, nullable=False),
)

# Each competition's latest figures, which take every game to work out.
summaries = Table(
    "summaries",
    metadata,
    Column("competition_id", ForeignKey("competitions.id"), primary_key=True, autoincrement=False),
    Column("method", Integer, nullable=False),  # `rating.estimate.METHOD`
    Column("summary", Text, nullable=False),  # JSON
)

# A tournament's match gets its row before it is played, and a ladder's afterwards.
matches = Table(
    "matches",
    metadata,
    Column("competition_id", ForeignKey("competitions.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("seating", Text, nullable=False),  # entrants' numbers by seat, as in "2,0,1"
    Column("deal_set", Integer, nullable=False),
    Column("first_game", BigInteger, nullable=False),  # the first of its games' reserved ids
    Column("games", Integer, nullable=False),
    Column("played", Boolean, nullable=False),
    Column("seed", Text),  # on a ladder
    Column("played_at", Text),  # on a ladder
    # Until revision 0003 a ladder played in batches, each of which had a tournament's number and
    # counted its own matches and deal sets. Its games are still shown by those numbers.
    Column("batch", Integer),
    Column("before_batch", Integer, nullable=False, server_default="0"),
    Index("ix_matches_batch", "batch"),
    sqlite_with_rowid=False,
)

seats = Table(
    "seats",
    metadata,
    Column("competition_id", Integer, primary_key=True),
    Column("entrant", Integer, primary_key=True),
    Column("match", Integer, primary_key=True),
    Column("moves", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("slowest_seconds", Double, nullable=False),
    Column("peak_bytes", BigInteger, nullable=False),
    Column("log", LargeBinary),  # zlib
    ForeignKeyConstraint(["competition_id", "match"], ["matches.competition_id", "matches.number"]),
)

games = Table(
    "games",
    metadata,
    Column("id", GameId, primary_key=True, autoincrement=False),
    Column("competition_id", Integer, nullable=False),
    Column("match", Integer, nullable=False),
    Column("places", Text, nullable=False),  # by seat, as in "3,1,2"
    Column("seal", LargeBinary, nullable=False),
    Column("play", LargeBinary, nullable=False),  # see `records.pack_play`
    ForeignKeyConstraint(["competition_id", "match"], ["matches.competition_id", "matches.number"]),
    Index("ix_games_match", "competition_id", "match", "id"),
)

faults = Table(
    "faults",
    metadata,
    Column("game_id", GameId, ForeignKey("games.id"), primary_key=True),
    Column("seat", Integer, primary_key=True),
    Column("competition_id", Integer, nullable=False),
    Column("entrant", Integer, nullable=False),
    Column("kind", Text, nullable=False),
    Column("message", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Index("ix_faults_entrant", "competition_id", "entrant", "game_id"),
)

owners = Table("owners", metadata, Column("name", Text, primary_key=True))

# Those on a roster. The columns from `name` on are the fields of `Person`.
people = Table(
    "people",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("owner", ForeignKey("owners.name"), nullable=False),
    Column("name", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("login", Text, nullable=False),
    Column("email", Text, nullable=False),
    Column("canvas_id", Text, nullable=False),
    Column("moodle_id", Text, nullable=False),
    Column("team", Text, nullable=False),
)

# The owners that a person has left, as by changing teams.
former_owners = Table(
    "former_owners",
    metadata,
    Column("person", ForeignKey("people.number"), primary_key=True),
    Column("owner", ForeignKey("owners.name"), primary_key=True),
)

tokens = Table(
    "tokens",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("owner", ForeignKey("owners.name"), nullable=False),
    Column("hash", Text, nullable=False, unique=True),
    Column("created_at", Text, nullable=False),
    Column("revoked", Boolean, nullable=False),
    Column("person", ForeignKey("people.number")),
    Column("organiser", Boolean, nullable=False, server_default=false()),
)

# Those who asked for a token on the site. One that is not yet approved has no owner.
signups = Table(
    "signups",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("owner", ForeignKey("owners.name")),
    Column("wanted", Text),  # the name, until then
    Column("hash", Text, nullable=False, unique=True),  # of the token
    Column("note", Text, nullable=False),
    Column("at", Text, nullable=False),  # when they accepted the terms
)

# The last hour's uploads, taken or not, which count against their owner's limit.
attempts = Table(
    "attempts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("owner", ForeignKey("owners.name"), nullable=False),
    Column("at", Double, nullable=False),  # Unix time
)

# What organisers did on the site. The name of anyone who was erased since is null.
actions = Table(
    "actions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("at", Text, nullable=False),
    Column("organiser", Text),
    Column("deed", Text, nullable=False),
    Column("subject", Text),  # a bot or an owner; empty if it has none
    Column("detail", Text, nullable=False),
    Column("failed", Boolean, nullable=False),
)

# What the front page announces: one row, or none.
announcements = Table("announcements", metadata, Column("text", Text, nullable=False))

uploads = Table(
    "uploads",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("owner", ForeignKey("owners.name"), nullable=False),
    Column("version_id", ForeignKey("versions.id"), nullable=False),
    Column("at", Text, nullable=False),
    Column("by_organiser", Boolean, nullable=False),
    Column("late", Boolean, nullable=False, server_default=false()),
    Column("handin", Text),  # tells one imported hand-in from another
)

refusals = Table(
    "refusals",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("owner", ForeignKey("owners.name"), nullable=False),
    Column("at", Text, nullable=False),
    Column("by_organiser", Boolean, nullable=False),
    Column("late", Boolean, nullable=False),
    Column("handin", Text),
    Column("reason", Text, nullable=False),
    Column("detail", Text, nullable=False),
    Column("arena_failed", Boolean, nullable=False),
    Column("mended", Boolean, nullable=False),
)
