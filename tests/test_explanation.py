import json
from collections import Counter
from pathlib import Path

import pytest

from causal_cola import Assessment, Candidate, Evidence, Explanation, InputError, Intervention, ModelError, Reasoner

HOSTILE = '<script>alert(1)</script> [bold red]{{7*7}}[/] \x1b[2J"'


def hostile_explanation():
    intervention = Intervention(text=HOSTILE, distance=0.1, matched=True, outcome=0.2)
    evidence = Evidence(effect=0.4, outcome=0.6, covariates=[HOSTILE], interventions=[intervention])
    candidate = Candidate(index=0, text=HOSTILE, score=0.4, evidence=evidence)
    return Explanation(
        events=[HOSTILE] * 2, target=1, method="cola", causes=[0], candidates=[candidate], warnings=[HOSTILE]
    )


def test_text_stays_text():
    why = hostile_explanation()
    assert "<script" not in why.to_html() + why._repr_html_()
    assert "{{7*7}}" in why.to_html()
    assert "[bold red]{{7*7}}[/] \\x1b[2J" in str(why)
    assert "\x1b" not in str(why) + why.to_json()


def test_a_stored_version_1_result_opens_whole():
    text = (Path(__file__).parent / "stored" / "explanation-v1.json").read_text()
    why = Explanation.from_json(text)
    assert json.loads(why.to_json()) == json.loads(text)
    assert why.events[why.causes[0]] in why.to_html()


@pytest.mark.parametrize(
    ("change", "message"), [({"version": 2}, "upgrade"), ({"causes": [5]}, "do not fit"), ({"target": "x"}, "target")]
)
def test_a_result_that_cannot_be_trusted_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        Explanation.from_json(json.dumps({**json.loads(hostile_explanation().to_json()), **change}))


class Constant:
    name = "constant"

    def __init__(self, scores=(0.0,) * 4):
        self.scores = scores

    def assess(self, story, top_k):
        return Assessment(self.scores)


def test_ties_favour_no_position_and_are_reported():
    reasoner = Reasoner(Constant())
    answers = [reasoner.explain([f"Story {number}.", "B.", "C.", "D.", "E."]) for number in range(800)]
    picks = Counter(why.causes[0] for why in answers)
    assert all(160 < picks[position] < 240 for position in range(4))
    assert all(why.ranking[0].index == why.causes[0] and "by lot" in why.warnings[0] for why in answers)


def test_a_method_must_score_every_candidate():
    with pytest.raises(ModelError, match="one finite score"):
        Reasoner(Constant([1.0])).explain("A ran. B fell. C hid.")


def test_any_target_counts_from_zero_in_python():
    why = Reasoner("recency").explain("Al ran. Bo fell. Cy hid. Di sat.", target=2, top_k=1)
    assert (why.target, why.causes, len(why.candidates), len(why.events)) == (2, [1], 2, 4)
