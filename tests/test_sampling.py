"""What the samplers make of a model's raw text."""

import itertools

import pytest

from causal_cola import Story
from causal_cola.backends.cache import Cache
from causal_cola.backends.language_model import Draw, Sample, Writer
from causal_cola.settings import CovariateSettings, InterventionSettings
from causal_cola.stages import edits
from causal_cola.stages.clauses import find_clause
from causal_cola.stages.covariates import PromptedCovariates, merge_evenly
from causal_cola.stages.interventions import PromptedInterventions
from causal_cola.stages.sentences import restates, whole_sentence


class Scripted:
    identity = "scripted"

    def __init__(self, answer):
        self.answer, self.draws, self.seeds = answer, [], []

    def sample(self, draw, seed):
        self.draws.append(draw)
        self.seeds.append(seed)
        return [Sample(self.answer(draw, number), True) for number in range(draw.count)]


def covariates(events, **settings):
    numbers = itertools.count()
    model = Scripted(lambda draw, _: f"Before {draw.prompt.split()[0]} came thing {next(numbers)}.")
    sampler = PromptedCovariates(Writer(model, Cache(), 0), CovariateSettings(**settings))
    return sampler.sample(Story.of(events)), model.draws


EVENTS = ["Ann woke up.", "Bo ran off.", "Cy fell down.", "Di laughed."]


def stamps(texts):
    return sorted(text.split()[1] for text in texts)


def test_a_subclass_decides_what_came_before():
    class Fixed(PromptedCovariates):
        def before(self, events):
            return [f"Before {events[0].split()[0]} it rained."]

    sampler = Fixed(Writer(Scripted(lambda *_: "Before nobody it snowed."), Cache(), 0), CovariateSettings())
    assert [stamps(own) for own in sampler.sample(Story.of(EVENTS))] == [["Ann"], ["Ann", "Bo"], ["Ann", "Bo", "Cy"]]


def test_union_merges_the_stamps_evenly_and_samples_each_event_once():
    sets, draws = covariates(EVENTS, at_least=6, at_most=6)
    assert [stamps(found) for found in sets] == [
        ["Ann"] * 6,
        ["Ann"] * 3 + ["Bo"] * 3,
        ["Ann", "Ann", "Bo", "Bo", "Cy", "Cy"],
    ]
    assert len(draws) == 3


def test_a_union_samples_only_what_its_merges_use():
    _, draws = covariates([f"Person{number} left." for number in range(9)])
    # 25 each for the first two events, 17 for the third, and from then on less than one draw of 16.
    assert [draw.attempt for draw in draws] == [0, 1] * 3 + [0] * 5


def test_single_stamp_uses_the_candidate_alone():
    sets, _ = covariates(EVENTS, sampler="single")
    assert [set(stamps(found)) for found in sets] == [{"Ann"}, {"Bo"}, {"Cy"}]


def test_the_papers_prompts():
    _, draws = covariates(EVENTS, sampler="intersection", style="continuation", at_least=1)
    assert draws[2].prompt == "There are temporally ordered events [Cy fell down. Di laughed.]. Before all events,"
    _, draws = covariates(["A {brace} and {0} stay.", "So."], style="continuation", at_least=1)
    assert draws[0].prompt == "A {brace} and {0} stay. Before that,"


def test_merging_drops_repeats_and_fills_up_from_the_longer_set():
    assert merge_evenly([["a", "b", "c", "d"], ["A!", "e"]], 4) == ["A!", "e", "b", "c"]


@pytest.mark.parametrize(
    ("text", "finished", "expected"),
    [
        ("she went home", True, "She went home."),
        ("she went home and", False, None),
        ("she went to the", True, None),
        (" Mr. Li went home. Then he", False, "Mr. Li went home."),
        ("he slept well\nChapter two", False, "He slept well."),
        ("Did she go home?", True, None),
        ("She [BLANK] the dog.", True, None),
        ("the the the the", True, None),
        ("a dog", True, None),
        ("", True, None),
    ],
)
def test_only_whole_sentences_are_kept(text, finished, expected):
    assert whole_sentence(Sample(text, finished)) == expected


@pytest.mark.parametrize(
    ("text", "event", "expected"),
    [
        ("Emma was very hungry!", "Emma was hungry.", True),
        ("He tried food from a truck.", "He tried food from a few trucks.", True),
        ("Emma wasn't hungry.", "Emma was hungry.", False),
        ("Dad left his red passport on the table.", "Dad left his red passport on the desk.", True),
        ("He turned off the light.", "He turned on the light.", False),
        ("He left without his keys.", "He left with his keys.", False),
        ("He forgot to lock the door.", "He locked the door.", False),
        ("Rain began to fall down the cliffs.", "Rain began to fall.", True),
        ("Mary hit Tom.", "Tom hit Mary.", False),
        ("Emma was full.", "Emma was hungry.", False),
    ],
)
def test_restatements(text, event, expected):
    assert restates(text, event) is expected


@pytest.mark.parametrize(
    ("event", "negation"),
    [
        ("Emma was hungry.", "Emma was not hungry"),
        ("She didn't study.", "She did study"),
        ("He won't come.", "He will come"),
        ("We were not ready.", "We were ready"),
        ("She had eaten.", "She had not eaten"),
        ("She had a dog.", "She never had a dog"),
        ("One day the rusted pump failed.", "One day the rusted pump never failed"),
        ("When Tom came home, his dog barked.", "When Tom came home, his dog never barked"),
        ("Tom ran, but he fell.", "Tom never ran, but he fell"),
        ("09:40 The disk was full.", "09:40 The disk was not full"),
        ("Her cat climbs the curtain.", "Her cat never climbs the curtain"),
    ],
)
def test_negation(event, negation):
    assert edits.negated(find_clause(event)) == [negation]


def alternatives(event, answer, **settings):
    generator = PromptedInterventions(Writer(Scripted(answer), Cache(), 0), InterventionSettings(**settings))
    return generator.generate(event)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("negation", ["Lena never baked many pies for the fair.", "Lena did not swam."]),
        ("resemantic", ["Lena swam."]),
        ("lexical", ["Lena baked swam.", "Another swam baked many pies for the fair."]),
        ("quantifier", ["Lena baked few pies for the fair."]),
        ("insert", ["Lena almost baked many pies for the fair."]),
        ("delete", ["Lena baked many pies."]),
    ],
)
def test_each_control_code(code, expected):
    found = alternatives("Lena baked many pies for the fair.", lambda draw, _: f"{draw.prefix} swam.", codes=[code])
    assert [(item.text, item.kind) for item in found] == [(text, code) for text in expected]


def test_a_model_that_only_copies_gives_no_interventions():
    assert alternatives("Lena swam.", lambda *_: "Lena swam.", codes=["resemantic"]) == []


def test_an_event_with_no_verb_still_has_alternatives():
    found = alternatives("Disk full", lambda draw, number: f"{draw.prefix or 'There was'} fault {number}.")
    assert len(found) >= 20


def test_a_draws_seed_depends_on_the_seed_and_the_prompt_alone():
    model = Scripted(lambda *_: "")
    for seed, prompt in [(0, "a"), (0, "b"), (1, "a"), (0, "a")]:
        Writer(model, Cache(), seed).sample(Draw(prompt, 1, 5, 1.0))
    assert model.seeds[0] == model.seeds[3]
    assert len(set(model.seeds)) == 3
