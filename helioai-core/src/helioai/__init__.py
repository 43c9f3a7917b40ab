"""HelioAI's core: the plugin contract, the journal and the agent loop.

Importing this package is cheap. The runtime, which loads settings and plugins, is in
`helioai.runtime`.
"""

from helioai.errors import ConfigError, HelioAIError, ProviderError, ToolError
from helioai.hookspecs import hookimpl
from helioai.tools import Tool, ToolContext, tool

__all__ = [
    "ConfigError",
    "HelioAIError",
    "ProviderError",
    "Tool",
    "ToolContext",
    "ToolError",
    "hookimpl",
    "tool",
]
