"""Settings of the data sources; `.env.example` describes each."""

import json
import re
from typing import Annotated

from pydantic import BeforeValidator, Field
from pydantic_settings import NoDecode

from helioai.settings import Folder, SettingsGroup


def _servers(value: object) -> object:
    """A JSON object, or `name=url` pairs between commas."""
    if not isinstance(value, str):
        return value
    pairs = [part.partition("=")[::2] for part in value.split(",") if part.strip()]
    given = json.loads(value) if value.lstrip().startswith("{") else dict(pairs)
    servers = {name.strip(): str(url).strip() for name, url in given.items()}
    for name, url in servers.items():
        if not (re.fullmatch(r"[\w.-]+", name) and re.fullmatch(r"https?://[^\s@?#]+", url)):
            raise ValueError("write it like cdaweb=https://cdaweb.gsfc.nasa.gov/hapi")
    return servers


class DataSettings(SettingsGroup):
    download_timeout: float = Field(default=600.0, gt=0)
    files_dir: Folder | None = None
    max_data_gb: float = Field(default=32.0, gt=0)
    cache_gb: float = Field(default=20.0, ge=0)
    cache_days: float = Field(default=7.0, ge=0)
    hapi_servers: Annotated[dict[str, str], NoDecode, BeforeValidator(_servers)] = Field(
        default_factory=dict
    )
    icmecat_url: str = "https://helioforecast.space/static/sync/icmecat/HELIO4CAST_ICMECAT_v23.csv"

    @property
    def max_bytes(self) -> int:
        return int(self.max_data_gb * 1e9)
