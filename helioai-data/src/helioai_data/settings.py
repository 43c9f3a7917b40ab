"""Settings of the data sources."""

from pydantic import Field

from helioai.settings import SettingsGroup


class DataSettings(SettingsGroup):
    download_timeout: float = Field(default=600.0, gt=0)
