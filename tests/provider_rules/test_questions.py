import pytest

from helioai import events
from helioai.runtime import Runtime
from helioai.settings import Settings
from helioai.turn import Turn


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    with Runtime(Settings.load(data_dir=tmp_path_factory.mktemp("rules"))) as runtime:
        yield runtime


def ask(runtime, question):
    session = runtime.session()
    seen = list(Turn(session, question, "rules"))
    last = [event for event in seen if isinstance(event, events.Reply | events.Error)][-1]
    return session, seen, last


@pytest.mark.parametrize(
    "question",
    [
        "What is θBn of the shock in the sample?",
        r"Compute $\theta_{Bn}$ for the synthetic shock at 12:00 UT on 1 Jan 2020",
        "sample shock obliquity around 2020-01-01 11:40",
        "Work out theta-Bn for the fast forward shock in the sample",
        "How oblique is the sample's shock?",
        "What's the angle between the upstream IMF and the normal of the shock in the sample?",
    ],
)
def test_the_samples_shock_has_its_known_angle(warm, question):
    session, seen, reply = ask(warm, question)
    angle = session.ledger()["theta_bn"]
    assert angle.value == pytest.approx(60, abs=1)
    for part in (
        f"{angle.value:.1f}",
        "mixed mode",
        "Abraham-Shrauner",
        "Synthetic",
        "No model was used",
    ):
        assert part in reply.text
    assert "°" in reply.text.splitlines()[0]
    provenance = seen[-2]
    assert provenance.matched > 0 == provenance.unsourced == provenance.contradicted


def test_an_event_of_another_kind_than_was_named_is_not_passed_off(warm):
    _, seen, error = ask(warm, "θBn of the reverse shock in the sample")
    assert "is a fast forward shock" in error.message
    assert seen[-1].status == "failed"


def test_the_output_that_is_asked_for_comes_first(warm):
    session, _, reply = ask(warm, "What is the shock speed in the sample at 2020-01-01 12:00:00?")
    speed = session.ledger()["shock_speed"].value
    assert speed == pytest.approx(511.1, abs=5)
    assert f"{speed:.0f}"[:2] in reply.text.splitlines()[0]
    assert "km/s" in reply.text.splitlines()[0]


@pytest.mark.parametrize(
    ("question", "products"),
    [
        (
            "Plot the sample's magnetic field and density on 2020-01-01",
            ["sample/b_gse", "sample/density"],
        ),
        ("Plot the speed in the sample", ["sample/v_gse"]),
        ("show sample/temperature from 2020-01-01 10:00 to 14:00", ["sample/temperature"]),
    ],
)
def test_plots(warm, question, products):
    session, seen, _ = ask(warm, question)
    assert [entry.param_id for entry in session.datasets().values()] == products
    assert sum(getattr(event, "kind", "") == "image" for event in seen) == 1


@pytest.mark.parametrize(
    "question",
    [
        "Write me a poem about the aurora",
        "Why is θBn of the sample shock so large?",
        "θBn of the sample shock at 2020-01-01 12:00 with 3 minute windows",
        "What is the clock angle at the sample's shock?",
        "What is the solar wind speed at the sample's shock?",
        "downstream theta_Bn of the sample shock",
        "What is the sonic Mach number of the sample shock?",
        "shock speed of the sample shock in the solar wind frame",
        "theta_Bn of the sample shock the day after 2020-01-01",
        "Plot the square root of the sample density on 2020-01-01",
    ],
)
def test_a_question_beyond_the_rules_gets_no_number_but_what_can_be_done(warm, question):
    session, seen, reply = ask(warm, question)
    for part in ("No model was used", "I can", "HELIOAI_COMPATIBLE_API_KEY"):
        assert part in reply.text
    assert "[unsourced]" not in reply.text
    assert (session.ledger(), session.datasets(), seen[-1].status) == ({}, {}, "ok")


@pytest.mark.parametrize(
    ("question", "says"),
    [
        ("θBn of the sample shock at 2021-06-01 12:00:00", "check the date"),
        ("θBn of the sample shock from 2020-01-01 05:00 to 07:00", "found no event"),
        ("θBn of the sample shock at 2020-01-01 06:00:00", "no shock"),
    ],
)
def test_no_shock_gives_no_angle(warm, question, says):
    session, seen, error = ask(warm, question)
    assert says in error.message.lower()
    assert seen[-1].status == "failed"
    assert "theta_bn" not in session.ledger()
