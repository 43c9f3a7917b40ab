"""Takes a model's part in the agent loop."""

from __future__ import annotations

import json
from collections.abc import Iterator

from helioai.jsonable import JsonObject
from helioai.messages import AssistantMessage, Call, ToolMessage, UserMessage
from helioai.providers import ModelRequest
from helioai_provider_rules.replies import declining
from helioai_provider_rules.script import Declined
from helioai_provider_rules.strategy import answer


class Rules:
    """Keeps no state: each request replays the strategy over the results of the turn so far."""

    def stream(self, request: ModelRequest) -> Iterator[str | AssistantMessage]:
        question = context = ""
        rounds: list[list[JsonObject]] = []
        for message in request.messages:
            if isinstance(message, UserMessage) and not message.correction:
                question, context, rounds = message.text, message.context, []
            elif isinstance(message, AssistantMessage) and message.calls:
                rounds.append([])
            elif isinstance(message, ToolMessage):
                rounds[-1].append(message.result)
        script = answer(question, context)
        try:
            requests = next(script)
            for results in rounds:
                requests = script.send(results)
        except StopIteration as finished:
            text = finished.value
        except Declined as declined:
            text = declining(str(declined))
        else:
            yield AssistantMessage(
                calls=[Call("", r.tool, json.dumps(r.arguments)) for r in requests]
            )
            return
        yield text
        yield AssistantMessage(text)
