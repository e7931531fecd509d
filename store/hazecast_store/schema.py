"""The tables as they are today. A change here needs a migration; a test compares the two."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

from hazecast.quantities import AMBIENT, QUANTITIES, WEATHER
from hazecast_store.columns import UtcTime

metadata = MetaData()
# SQLite counts by itself only in a column declared as INTEGER, which has 64 bits there.
_BigKey = BigInteger().with_variant(Integer(), "sqlite")

stations = Table(
    "stations",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("folded_id", Text, nullable=False, unique=True),
    Column("name", Text),
    Column("latitude", Double),
    Column("longitude", Double),
)

# Radios, and one stand-in named "import:<station>" for the files imported for each station.
nodes = Table(
    "nodes",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("address", Text, nullable=False, unique=True),
    Column("simulated", Boolean, nullable=False),
)

placements = Table(
    "placements",
    metadata,
    Column("node_key", ForeignKey("nodes.key"), primary_key=True),
    Column("since", UtcTime, primary_key=True),
    Column("until", UtcTime),
    Column("station_key", ForeignKey("stations.key"), nullable=False, index=True),
)

imports = Table(
    "imports",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("source", Text, nullable=False),
    Column("imported_at", UtcTime, nullable=False),
    sqlite_autoincrement=True,
)

# One row for each report, not each value: a tenth of the rows to write and to index. This table and
# the next have no foreign keys, which double the cost of a write; nodes and stations are never deleted.
readings = Table(
    "readings",
    metadata,
    Column("node_key", Integer, primary_key=True),
    Column("observed_at", UtcTime, primary_key=True),
    # Tells rows of one node and time apart: the key of the import, or a digest of the live report.
    Column("entry", BigInteger, primary_key=True),
    Column("interval_s", Integer, nullable=False),
    Column("sequence", BigInteger),
    Column("gateway_id", Text),
    *(Column(quantity, Double) for quantity in QUANTITIES),
    sqlite_with_rowid=False,
)

hourly = Table(
    "hourly",
    metadata,
    Column("station_key", Integer, primary_key=True),
    Column("start", UtcTime, primary_key=True),
    # Like "pm25:incomplete o3:out_of_range".
    Column("flags", Text),
    *(Column(quantity, Double) for quantity in AMBIENT),
    Index("ix_hourly_start", "start"),
    sqlite_with_rowid=False,
)

# Times from `first` to `last` whose hourly values await recomputing, for a station or a node's stations.
touched = Table(
    "touched",
    metadata,
    Column("key", _BigKey, primary_key=True),
    Column("node_key", ForeignKey("nodes.key")),
    Column("station_key", ForeignKey("stations.key")),
    Column("first", UtcTime, nullable=False),
    Column("last", UtcTime, nullable=False),
)

rejected = Table(
    "rejected",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("received_at", UtcTime, nullable=False, index=True),
    Column("topic", Text, nullable=False),
    Column("node_address", Text),
    Column("reason", Text, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

gateways = Table(
    "gateways",
    metadata,
    Column("id", Text, primary_key=True),
    Column("status", JSON, nullable=False),
)

model_versions = Table(
    "model_versions",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("trained_at", UtcTime, nullable=False),
    Column("data_until", UtcTime, nullable=False),
    Column("seed", BigInteger, nullable=False),
    Column("steps", Integer, nullable=False),
    Column("skill", Double),
    Column("simulated", Boolean, nullable=False),
    Column("verdict", Text),
    Column("parameters", LargeBinary, nullable=False),
)

served_models = Table(
    "served_models",
    metadata,
    Column("name", Text, primary_key=True),
    Column("version", Integer, nullable=False),
    Column("pinned", Boolean, nullable=False),
)

tuning_trials = Table(
    "tuning_trials",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("model", Text, nullable=False),
    # Trials can be compared only within one study: the same data, steps and STL period.
    Column("study", Text, nullable=False),
    Column("data_until", UtcTime, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("error", Double, nullable=False),
)

forecast_runs = Table(
    "forecast_runs",
    metadata,
    Column("key", _BigKey, primary_key=True),
    Column("origin", UtcTime, nullable=False),
    Column("model", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("data_checksum", BigInteger, nullable=False),
    Column("issued_at", UtcTime, nullable=False),
    Column("preference", Double, nullable=False),
    UniqueConstraint("origin", "model", "revision", name="uq_forecast_runs_once"),
)

forecasts = Table(
    "forecasts",
    metadata,
    Column("station_key", ForeignKey("stations.key"), primary_key=True),
    Column("run_key", _BigKey, ForeignKey("forecast_runs.key"), primary_key=True),
    Column("quantity", Text, primary_key=True),
    Column("model", Text, nullable=False),
    Column("version", Integer, nullable=False),
    Column("fallback_reason", Text),
    Column("observed_until", UtcTime),
    # Little-endian float32: q10, q50 and q90 of lead 1, then of lead 2, and so on.
    Column("quantiles", LargeBinary, nullable=False),
)

# What a run says of the station, or with key 0 of the city, as a whole: its days, and the weather it used.
outlooks = Table(
    "outlooks",
    metadata,
    Column("run_key", _BigKey, ForeignKey("forecast_runs.key"), primary_key=True),
    Column("station_key", Integer, primary_key=True),
    Column("json", Text, nullable=False),
)

verifications = Table(
    "verifications",
    metadata,
    Column("run_key", _BigKey, ForeignKey("forecast_runs.key"), primary_key=True),
    Column("leads", Integer, nullable=False),
    Column("tally", JSON, nullable=False),
)

# From outside: forecasts, and past weather for stations without sensors. Station key 0 is the whole city.
weather = Table(
    "weather",
    metadata,
    Column("start", UtcTime, primary_key=True),
    Column("station_key", Integer, primary_key=True),
    Column("issued_at", UtcTime, primary_key=True),
    Column("source", Text, primary_key=True),
    *(Column(quantity, Double) for quantity in WEATHER),
    sqlite_with_rowid=False,
)

tokens = Table(
    "tokens",
    metadata,
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("created_at", UtcTime, nullable=False),
)
