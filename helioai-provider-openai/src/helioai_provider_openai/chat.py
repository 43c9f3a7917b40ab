"""The chat-completions wire format."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from helioai import ConfigError, ProviderError, ToolError
from helioai.jsonable import JsonObject, dumps, jsonable
from helioai.messages import AssistantMessage, Call, Message, ToolMessage, Usage, UserMessage
from helioai.providers import ModelRequest
from helioai.toolbox import parse_arguments
from helioai_provider_openai.settings import ServiceSettings
from helioai_provider_openai.transport import Transport, cut_short


class ChatCompletions:
    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._transport = Transport(settings)
        if not settings.model:
            raise ConfigError(f"Set {settings.variable('model')} to the name of a model to use.")

    def stream(self, request: ModelRequest) -> Iterator[str | AssistantMessage]:
        reply = _Reply()
        for event in self._transport.events("/chat/completions", self._body(request)):
            if isinstance(event, str):
                reply.finish = reply.finish or "stop"
            elif text := reply.add(event):
                yield text
        if reply.finish is None:
            raise cut_short()
        if reply.finish == "length" and not reply.calls:
            raise ProviderError(
                "The model ran out of output tokens before it finished; "
                f"raise {self._settings.variable('max_output_tokens')} and ask again."
            )
        yield AssistantMessage(
            reply.text,
            [Call(call["id"], call["name"], call["arguments"]) for call in reply.calls],
            model=self._settings.model,
            state={"reasoning_content": reply.reasoning} if reply.reasoning else None,
            usage=reply.usage,
        )

    def _body(self, request: ModelRequest) -> JsonObject:
        settings = self._settings
        body = {
            "model": settings.model,
            "messages": [
                {"role": "system", "content": request.system},
                *map(self._on_wire, request.messages),
            ],
            "tools": [{"type": "function", "function": jsonable(t)} for t in request.tools] or None,
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_tokens": settings.max_output_tokens,
            "temperature": settings.temperature,
        }
        return {name: value for name, value in body.items() if value is not None}

    def _on_wire(self, message: Message) -> JsonObject:
        if isinstance(message, UserMessage):
            return {"role": "user", "content": message.content}
        if isinstance(message, ToolMessage):
            return {
                "role": "tool",
                "tool_call_id": message.call_id,
                "content": dumps(message.result),
            }
        wire: JsonObject = {"role": "assistant", "content": message.text}
        if message.calls:
            wire["tool_calls"] = [_call_on_wire(call) for call in message.calls]
        own = message.provider == self._settings.provider
        return wire | (message.state if own and message.state else {})


def _call_on_wire(call: Call) -> JsonObject:
    # Servers parse the history too, and refuse it if a model's malformed call comes back as it was.
    try:
        arguments = dumps(parse_arguments(call.arguments))
    except ToolError:
        arguments = "{}"
    function = {"name": call.name or "unnamed", "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function}


@dataclass
class _Reply:
    """A message being put together from the chunks of a stream."""

    text: str = ""
    reasoning: str = ""
    calls: list[dict[str, str]] = field(default_factory=list)
    finish: str | None = None
    usage: Usage | None = None
    _by_index: dict[int, dict[str, str]] = field(default_factory=dict)

    def add(self, chunk: JsonObject) -> str:
        """Take in a chunk and return its text."""
        if usage := chunk.get("usage"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens")
            counts = usage.get("prompt_tokens"), usage.get("completion_tokens"), cached
            self.usage = Usage(*(int(count or 0) for count in counts))
        choice = (chunk.get("choices") or [{}])[0]
        delta = choice.get("delta") or choice.get("message") or {}
        self.finish = choice.get("finish_reason") or self.finish
        self.reasoning += delta.get("reasoning_content") or ""
        for piece in delta.get("tool_calls") or []:
            self._add_to_call(piece)
        text: str = delta.get("content") or ""
        self.text += text
        return text

    def _add_to_call(self, piece: JsonObject) -> None:
        index, call_id = piece.get("index") or 0, piece.get("id") or ""
        function = piece.get("function") or {}
        call = self._by_index.get(index)
        # Some servers give every call index 0, or none; a new id and name is then a new call.
        if call is None or (
            function.get("name") and call["id"] and call_id not in ("", call["id"])
        ):
            call = self._by_index[index] = {"id": "", "name": "", "arguments": ""}
            self.calls.append(call)
        arguments = function.get("arguments") or ""
        call["id"] = call["id"] or call_id
        call["name"] = call["name"] or function.get("name") or ""
        call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)
