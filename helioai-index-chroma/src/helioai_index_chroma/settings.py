"""Settings of the semantic index; `.env.example` describes each."""

from pydantic import Field, HttpUrl, SecretStr

from helioai.settings import SettingsGroup


class SemanticSettings(SettingsGroup):
    embedding_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    semantic_weight: float = Field(default=0.2, ge=0, allow_inf_nan=False)
    chroma_url: HttpUrl | None = None
    chroma_token: SecretStr | None = None
