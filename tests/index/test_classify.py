import json

import pytest

from helioai import ConfigError, ProviderError
from helioai.runtime import Runtime
from helioai.testing import ScriptedModel
from tests.index import miniature
from tests.index.driving import helioai_index, ids, search

CDA, AMDA = "cda/QUOKKA2_L2_QX", "amda/quokka-qx"


def answer(subject, kind, region, confidence=0.95):
    labels = {"measurement_type": kind, "region": region}
    return {"id": subject, **labels, **{f"{name}_confidence": confidence for name in labels}}


def classify(*replies):
    """The model, once it has given these replies."""
    texts = [r if isinstance(r, str) else f"```json\n{json.dumps(r)}\n```" for r in replies]
    model = ScriptedModel(*texts)
    with Runtime() as runtime:
        runtime.plugins.register(model, "scripted")
        helioai_index(runtime, "--classify")
    return model


def asked(model):
    return [item["id"] for r in model.requests for item in json.loads(r.messages[0].text)]


@pytest.fixture
def classified(indexed):
    model = classify([answer(CDA, "Waves", "Mars"), answer(AMDA, "Waves", "Venus")])
    assert asked(model) == [AMDA, CDA]
    return indexed


def test_answers_fill_gaps_and_only_dispute_what_is_published(classified):
    [filled] = search(classified, "wobble", region="Mars", measurement_type="Waves")["hits"]
    assert filled["inferred"] == {"measurement_type": "model", "region": "model"}
    [published] = search(classified, "wobble", measurement_type="Dust")["hits"]
    assert published["id"] == "amda/quokka_w"
    assert published["disputed"] == {"measurement_type": "Waves"}


def test_answers_are_asked_once_and_survive_a_rebuild(classified, inventories):
    helioai_index(classified, "--rebuild", *inventories)
    assert ids(classified, "wobble", region="Mars") == [f"{CDA}/w"]
    assert asked(classify()) == []


def test_an_answer_is_dropped_when_its_product_is_renamed(classified, tmp_path):
    assert ids(classified, "Quokka", region="Venus") == ["amda/quokka_w"]
    renamed = miniature.write(miniature.amda("judder"), tmp_path / "renamed.json")
    helioai_index(classified, "--inventory", renamed)
    assert ids(classified, "Quokka", region="Venus") == []
    assert asked(classify([])) == [AMDA]


def test_answers_travel_with_a_snapshot(classified, tmp_path, monkeypatch):
    helioai_index(classified, "--export", tmp_path / "snapshot")
    monkeypatch.setenv("HELIOAI_DATA_DIR", str(tmp_path / "colleague"))
    with Runtime() as colleague:
        helioai_index(colleague, "--import", tmp_path / "snapshot")
        assert ids(colleague, "wobble", region="Mars") == [f"{CDA}/w"]
    assert asked(classify()) == []


def test_doubtful_or_invented_labels_are_recorded_but_not_used(indexed):
    classify([answer(CDA, "Waves", "Mars", 0.5), answer(AMDA, "Wobbles", "Mars.Narnia")])
    assert ids(indexed, "wobble", region="Mars") == []
    assert asked(classify()) == []


def test_what_got_no_answer_is_asked_again(indexed):
    classify("I would rather not.")
    with pytest.raises(ProviderError):
        classify()
    classify([answer(CDA, "Waves", "Mars")])
    assert asked(classify([])) == [AMDA]


def test_it_needs_a_model(indexed):
    with pytest.raises(ConfigError):
        helioai_index(indexed, "--classify")
