"""Short ways to run a step in a session."""


def attempt(session, code, **more):
    return session.call_tool("run_python", {"code": code, **more})


def run(session, code):
    result = attempt(session, code)
    assert "error" not in result, result
    return result


def value_of(session, expression):
    return run(session, f"export('value', {expression})")["exports"]["value"]["value"]
