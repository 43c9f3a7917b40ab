"""The `HELIOAI_<PROVIDER>_*` settings of one service."""

from __future__ import annotations

from typing import Self

from pydantic import Field

from helioai.settings import SettingsGroup


class ServiceSettings(SettingsGroup):
    provider: str
    url: str = ""
    model: str = ""
    api_key: str = Field(default="", repr=False)
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    max_output_tokens: int | None = Field(default=None, gt=0)
    temperature: float | None = Field(default=None, ge=0)
    timeout: float = Field(default=300.0, gt=0)

    @classmethod
    def of(cls, provider: str) -> Self:
        return cls.load(f"HELIOAI_{provider.upper()}_", provider=provider)

    def variable(self, field: str) -> str:
        return f"HELIOAI_{self.provider}_{field}".upper()
