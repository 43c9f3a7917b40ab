"""Announces the provider `compatible`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from helioai import hookimpl

if TYPE_CHECKING:
    from helioai.providers import Provider, ProviderSpec


@hookimpl
def helioai_providers() -> list[ProviderSpec]:
    from helioai.providers import ProviderSpec
    from helioai_provider_openai.settings import ServiceSettings

    def create() -> Provider:
        from helioai_provider_openai.chat import ChatCompletions

        return ChatCompletions(ServiceSettings.of("compatible"))

    def is_configured() -> bool:
        settings = ServiceSettings.of("compatible")
        return bool(settings.url or settings.api_key)

    return [ProviderSpec("compatible", "Any chat-completions server", create, is_configured)]
