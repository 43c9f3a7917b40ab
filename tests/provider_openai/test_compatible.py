import json
import socket

import pytest

from helioai import events
from helioai.messages import AssistantMessage, Usage
from helioai.turn import Turn
from tests.support.chat import Raw, calls, chunk, says

KEY = "sk-very-secret-key"


def ask(runtime):
    return list(Turn(runtime.session("s"), "A question", "compatible"))


def failure(status, message, **headers):
    return Raw(json.dumps({"error": {"message": message}}), status, {"Retry-After": "0", **headers})


def test_text_and_interleaved_calls_are_put_together(chat, runtime, monkeypatch):
    monkeypatch.setenv("HELIOAI_COMPATIBLE_API_KEY", f" {KEY}\n")
    monkeypatch.setenv("HELIOAI_COMPATIBLE_HEADERS", '{"X-Team": "space"}')
    describe = ("use_tool", {"name": "load_recipe"})
    chat.script += [calls(describe, ("use_tool", '{"name": ')), says("θ\u2028done")]
    seen = ask(runtime)
    assert events.Reply("θ\u2028done") in seen
    first, second = (json.loads(m["content"]) for m in chat.requests[1]["messages"][-2:])
    assert first["name"] == "load_recipe"
    assert "not valid JSON" in second["error"]
    assert (chat.headers[0]["Authorization"], chat.headers[0]["X-Team"]) == (
        f"Bearer {KEY}",
        "space",
    )
    assert not {"temperature", "max_tokens", "n", "stop"} & chat.requests[0].keys()
    assert runtime.session("s").read(AssistantMessage)[0].usage == Usage(11, 7, 3)


def test_the_whole_first_request_is_at_most_12000_characters(chat, runtime):
    chat.script.append(says("Hello."))
    ask(runtime)
    names = {tool["function"]["name"] for tool in chat.requests[0]["tools"]}
    assert names >= {"search_parameters", "get_timeseries", "run_python", "run_recipe", "use_tool"}
    assert chat.sizes[0] <= len(json.dumps(chat.requests[0])) <= 12_000


def test_calls_with_no_index_and_reasoning_are_understood(chat, runtime):
    pieces = [{"id": name, "function": {"name": "use_tool", "arguments": {}}} for name in "ab"]
    stream = chunk(reasoning_content="Hm.") + "".join(chunk(tool_calls=[p]) for p in pieces)
    chat.script += [Raw(stream + chunk("stop")), says("Done.")]
    ask(runtime)
    assistant = chat.requests[1]["messages"][2]
    assert [call["id"] for call in assistant["tool_calls"]] == ["a", "b"]
    assert assistant["reasoning_content"] == "Hm."


def test_a_passing_fault_is_retried_and_an_unstreamed_reply_is_read(chat, runtime):
    whole = {"choices": [{"message": {"content": "Here."}, "finish_reason": "stop"}]}
    chat.script += [failure(503, "busy"), Raw(json.dumps(whole), headers={})]
    assert events.Reply("Here.") in ask(runtime)


@pytest.mark.parametrize(
    ("script", "says"),
    [
        ([failure(401, f"Wrong key {KEY}")], "check HELIOAI_COMPATIBLE_API_KEY"),
        ([failure(404, "no such model")], "HELIOAI_COMPATIBLE_MODEL"),
        ([failure(429, "insufficient_quota")], "quota"),
        ([failure(500, "oops")] * 3, "try again later"),
        ([Raw(chunk(content="Half an ans"))], "cut short"),
        ([Raw(chunk(content="Half") + 'data: {"choi')], "cut short"),
        ([Raw(chunk("length", content="Half"))], "MAX_OUTPUT_TOKENS"),
        ([Raw('data: {"error": {"message": "overloaded"}}\n\n')], "overloaded"),
        ([Raw("<html>Welcome</html>", headers={})], "not a chat completion"),
    ],
)
def test_each_failure_is_one_sentence(chat, runtime, monkeypatch, script, says):
    monkeypatch.setenv("HELIOAI_COMPATIBLE_API_KEY", KEY)
    chat.script += script
    *_, error, done = ask(runtime)
    assert says in error.message
    assert KEY not in error.message
    assert done.status == "failed"
    assert len(chat.requests) == len(script)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("URL", "localhost:80"),
        ("MODEL", ""),
        ("API_KEY", "clé"),
        ("TEMPERATURE", "hot"),
        ("HEADERS", "{"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_sent(
    chat, runtime, monkeypatch, variable, value
):
    monkeypatch.setenv(f"HELIOAI_COMPATIBLE_{variable}", value)
    assert f"HELIOAI_COMPATIBLE_{variable}" in ask(runtime)[-2].message
    assert chat.requests == []


@pytest.mark.parametrize(("listening", "says"), [(False, "Cannot reach"), (True, "silent for")])
def test_a_server_that_is_down_or_silent(chat, runtime, monkeypatch, listening, says):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()
        monkeypatch.setenv(
            "HELIOAI_COMPATIBLE_URL", f"http://127.0.0.1:{server.getsockname()[1]}/v1"
        )
        monkeypatch.setenv("HELIOAI_COMPATIBLE_TIMEOUT", "0.5")
        assert says in ask(runtime)[-2].message
