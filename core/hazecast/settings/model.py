"""Settings: `hazecast.toml` in the home folder, overridden by `HAZECAST_*` variables."""

import json
import re
import socket
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr, field_validator, model_validator

from hazecast.alerts.warning_rules import WarningRule, default_rules
from hazecast.aqi import StandardChoice
from hazecast.forecast.types import ModelName
from hazecast.i18n.disclaimers import NOT_OFFICIAL
from hazecast.identifiers import GATEWAY_ID_PATTERN
from hazecast.settings.broker_address import DEFAULT_MQTT_PORT, BrokerAddress
from hazecast.settings.notification_channel import NotificationChannel

DEFAULT_HOME = Path("~/.hazecast")
LOOPBACK_HOSTS = ("127.0.0.1", "::1", "localhost")


def _host_name() -> str:
    return re.sub(r"[^A-Za-z0-9]+", "-", socket.gethostname()).strip("-")[:64] or "gateway"


class Settings(BaseModel):
    """docs/settings.md describes each one."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    home: Path = DEFAULT_HOME.expanduser()
    timezone: ZoneInfo = ZoneInfo("Asia/Shanghai")
    standard: StandardChoice = "cn"
    notice: str = NOT_OFFICIAL.text
    database_url: SecretStr | None = None
    mqtt_url: SecretStr | None = None
    gateway_id: Annotated[str, Field(pattern=GATEWAY_ID_PATTERN, default_factory=_host_name)]
    baud: Annotated[int, Field(ge=1200, le=1_000_000)] = 9600
    # Over 30 days of 100 nodes that report each minute.
    outbox_max_reports: Annotated[int, Field(ge=1_000, le=1_000_000_000)] = 5_000_000
    low_battery_v: Annotated[float, Field(ge=0, le=60)] = 2.9
    quality_checks: bool = True
    keep_raw_days: Annotated[int, Field(ge=35, le=36_500)] | None = None
    ingest_group: Annotated[str, Field(pattern=GATEWAY_ID_PATTERN)] | None = None
    api_host: str = "127.0.0.1"
    public_reads: bool = True
    cors_origins: tuple[str, ...] = ()
    requests_per_minute: Annotated[int, Field(ge=1)] = 12_000
    # Only `hazecast demo` sets it: on loopback, network details then need no token.
    demo: bool = False
    city: Annotated[str, Field(max_length=100, pattern=r"^[^\x00-\x1f]*$")] = ""
    tile_url: Annotated[str, Field(pattern=r"^https?://[\w.:{}-]+/[!-~]*$")] | None = None
    tile_credit: str = ""
    boundary_file: Path | None = None
    # Where it is not set, `_with_default_rules` fills it in.
    warning_rules: Annotated[tuple[WarningRule, ...], Field(max_length=100)] = ()
    cap_sender: Annotated[str, Field(pattern=r"^[\w.@:/-]+$", max_length=100)] = "hazecast"
    channels: tuple[NotificationChannel, ...] = ()
    log_format: Literal["text", "json"] = "text"
    metrics_address: Annotated[str, Field(pattern=r"^[\w.-]+:\d{1,5}$")] | None = None
    mqtt_ca_file: Path | None = None
    # HJ 633 allows an hourly report to be an hour late, so the next is due two hours after an hour ends.
    stale_after_minutes: Annotated[int, Field(ge=60, le=10_080)] = 120
    retrain_every_hours: Annotated[int, Field(ge=1, le=87_600)] = 24
    training_steps: Annotated[int, Field(ge=10, le=1_000_000)] = 1200
    models: tuple[ModelName, ...] = ("climatology", "rnn", "stl-convlstm-gru", "auto")
    # Three periods and a day must fit into the 30 days that a forecast is given.
    stl_period_hours: Annotated[int, Field(ge=2, le=230)] = 24
    open_meteo_url: HttpUrl | None = None
    open_meteo_api_key: SecretStr | None = None
    weather_max_age_hours: Annotated[int, Field(ge=1, le=96)] = 24
    training_seed: Annotated[int, Field(ge=0, lt=2**31)] = 0

    @model_validator(mode="before")
    @classmethod
    def _with_default_rules(cls, given: object) -> object:
        """Use the default warning rules of the chosen standard, as each standard has its own scale."""
        if not isinstance(given, dict) or "warning_rules" in given:
            return given
        return given | {"warning_rules": default_rules(given.get("standard", "cn"))}

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    @field_validator("models", "cors_origins", mode="before")
    @classmethod
    def _listed(cls, names: object) -> object:
        return names.replace(",", " ").split() if isinstance(names, str) else names

    @field_validator("channels", "warning_rules", mode="before")
    @classmethod
    def _from_json(cls, tables: object) -> object:
        """In a variable, a list of tables is JSON."""
        return json.loads(tables) if isinstance(tables, str) else tables

    @field_validator("channels")
    @classmethod
    def _named_once(cls, channels: tuple[NotificationChannel, ...]) -> tuple[NotificationChannel, ...]:
        if len({channel.name for channel in channels}) < len(channels):
            raise ValueError("each channel needs a name of its own")
        return channels

    @field_validator("warning_rules")
    @classmethod
    def _one_kind_to_a_name(cls, rules: tuple[WarningRule, ...]) -> tuple[WarningRule, ...]:
        if len({rule.name for rule in rules}) < len({(rule.name, rule.period, rule.scope) for rule in rules}):
            raise ValueError("rules of one name need the same period and scope")
        return rules

    @field_validator("mqtt_url")
    @classmethod
    def _broker_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url is not None:
            BrokerAddress.from_url(url.get_secret_value())
        return url

    @property
    def broker(self) -> BrokerAddress:
        if self.mqtt_url is None:
            return BrokerAddress("127.0.0.1", DEFAULT_MQTT_PORT)
        ca_file = self.mqtt_ca_file and self.home / self.mqtt_ca_file.expanduser()
        return replace(BrokerAddress.from_url(self.mqtt_url.get_secret_value()), ca_file=ca_file)

    @property
    def stale_after(self) -> timedelta:
        return timedelta(minutes=self.stale_after_minutes)

    def home_file(self, name: str) -> Path:
        """A path in the home folder, which is made on first use."""
        self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        return self.home / name
