"""The agent loop: ask the model, run its tools, repeat until it answers."""

from __future__ import annotations

import dataclasses
import datetime as dt
import secrets

from helioai.answers import AnswerReviewer, Review, Verbatim
from helioai.errors import HelioAIError, ProviderError, ToolError, describe
from helioai.events import Provenance, Reply, ReplyDelta, ToolCall, ToolResult
from helioai.log import Logger
from helioai.messages import AssistantMessage, Call, UserMessage
from helioai.prompt import SYSTEM_PROMPT, conversation
from helioai.providers import ModelRequest, ProviderSpec
from helioai.session import Session
from helioai.tasks import Task
from helioai.tools import ToolContext

log = Logger("agent")

# How long a stopped tool has to end its processes before the turn ends without it.
TOOL_GRACE_S = 2.0


class Agent:
    def __init__(self, session: Session, provider: ProviderSpec, task: Task) -> None:
        self._session = session
        self._runtime = session.runtime
        self._provider_name = provider.name
        self._provider = provider.create()
        self._task = task

    def answer(self, question: str) -> None:
        """Work on the question until there is a reply."""
        self._session.add(UserMessage(question, self._context(question)))
        limit = self._runtime.settings.max_iterations
        may_correct = True
        for draft in range(1, limit + 1):
            self._task.check()
            reviewers = self._runtime.plugins.ask("helioai_answer_reviewer", session=self._session)
            reviewer: AnswerReviewer = reviewers[0] if reviewers else Verbatim()
            message = self._ask_model(reviewer, draft)
            for call in message.calls:
                self._run(call)
            if message.calls:
                continue
            review = _review(reviewer, message.text)
            if review.correction and may_correct and draft < limit:
                may_correct = False
                self._session.add(UserMessage(review.correction, correction=True))
                continue
            self._session.add(Reply(review.text))
            if review.provenance:
                self._session.add(review.provenance)
            return
        raise HelioAIError(
            f"Stopped after {limit} model calls with no answer; the work so far is kept, "
            "so ask to continue or raise HELIOAI_MAX_ITERATIONS."
        )

    def _context(self, question: str) -> str:
        plugins = self._runtime.plugins
        notes = plugins.ask("helioai_context", session=self._session, question=question)
        return "\n".join([f"Today is {dt.datetime.now(dt.UTC):%Y-%m-%d}.", *filter(None, notes)])

    def _ask_model(self, reviewer: AnswerReviewer, draft: int) -> AssistantMessage:
        request = ModelRequest(
            SYSTEM_PROMPT,
            conversation(self._session),
            self._runtime.toolbox.schemas,
            self._session.id,
        )
        message = None
        for part in self._task.stream(lambda: self._provider.stream(request)):
            if isinstance(part, AssistantMessage):
                message = part
            elif shown := reviewer.feed(part):
                self._session.add(ReplyDelta(shown, draft))
        if shown := reviewer.flush():
            self._session.add(ReplyDelta(shown, draft))
        if message is None or not (message.text.strip() or message.calls):
            raise ProviderError("The model sent an empty reply; ask again, or try another model.")
        message = dataclasses.replace(
            message, provider=self._provider_name, calls=_with_distinct_ids(message.calls)
        )
        self._session.add(message)
        return message

    def _run(self, call: Call) -> None:
        self._task.check()
        toolbox = self._runtime.toolbox
        try:
            name, arguments = toolbox.resolve(call)
        except ToolError as error:
            self._session.add(ToolCall(call.id, call.name, {}))
            self._session.add(ToolResult(call.id, call.name, {"error": str(error)}))
            return
        self._session.add(ToolCall(call.id, name, arguments))
        context = ToolContext(self._session, self._task)
        for result in self._task.stream(
            lambda: [toolbox.run(name, arguments, context)], TOOL_GRACE_S
        ):
            self._session.add(ToolResult(call.id, name, result))


def _review(reviewer: AnswerReviewer, text: str) -> Review:
    try:
        return reviewer.review(text)
    except Exception as error:  # a fault of the check never withholds the answer
        log.debug("review failed", exc_info=True)
        return Review(
            f"{text}\n\n[The numbers above were not checked. {describe(error)}]", Provenance()
        )


def _with_distinct_ids(calls: list[Call]) -> list[Call]:
    """Some servers send no id, or one id for all calls; results are matched by it."""
    distinct: dict[str, Call] = {}
    for call in calls:
        call_id = call.id if call.id and call.id not in distinct else f"call_{secrets.token_hex(4)}"
        distinct[call_id] = dataclasses.replace(call, id=call_id)
    return list(distinct.values())
