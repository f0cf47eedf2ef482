import json
import shutil
import subprocess

import pytest

from causal_cola import Assessment, CausalGraph, InputError, Reasoner
from causal_cola.backends.cache import Cache
from causal_cola.backends.language_model import Draw, Sample, Writer

EVENTS = ["Rain fell.", "A dog barked.", "The path got wet.", "Al ran.", "A cat fled.", "Al slipped."]
CAUSES = {2: [0], 4: [1], 5: [2, 3]}
HOSTILE = ['a"]; e9 --> e1 %% <b>x</b> `y` #35;', '\\N" ]; x -> y [label="&lt;', "[red]z[/red] \x1b[2J end"]


class Known:
    name = "known"

    def __init__(self):
        self.asked = []

    def assess(self, story, top_k):
        self.asked.append(story.target)
        causes = CAUSES.get(story.target, [])
        chances = [0.9 if index in causes else 0.1 for index in range(story.target)]
        return Assessment(chances, len(causes), probabilities=chances)


def links(edges):
    return sorted((edge.cause, edge.effect) for edge in edges)


def test_the_chain_leads_back_to_the_root_causes():
    graph = Reasoner(Known()).graph(EVENTS)
    assert links(graph.edges) == [(0, 2), (1, 4), (2, 5), (3, 5)]
    assert links(graph.chain()) == [(0, 2), (2, 5), (3, 5)]
    assert [graph.root_causes(target) for target in (None, 4, 3, 0)] == [[0, 3], [1], [], []]
    assert "Root causes: events 1 and 4." in str(graph) and "Root causes: events 1 and 4." in graph.to_html()
    assert CausalGraph.from_json(graph.to_json()) == graph
    network = graph.to_networkx()
    assert sorted(network.edges) == links(graph.edges) and network.edges[0, 2]["probability"] == 0.9
    assert network.nodes[1]["text"] == EVENTS[1]


def test_a_target_explains_only_what_led_to_it():
    method = Known()
    graph = Reasoner(method).graph(EVENTS, target=5)
    assert (method.asked, graph.root_causes()) == ([5, 3, 2], [0, 3])
    assert "dog" not in graph.to_dot()
    with pytest.raises(InputError, match="not explained"):
        graph.chain(4)


def test_targets_share_samples_with_no_cache():
    class Counting:
        identity, calls = "counting", 0

        def sample(self, draw, seed):
            self.calls += 1
            return [Sample("Text.", True)]

    sampler = Counting()
    writer = Writer(sampler, Cache(), seed=0)
    assert writer.sample(Draw("p", 1, 5, 1)) == writer.sample(Draw("p", 1, 5, 1)) and sampler.calls == 1


def test_the_command_counts_from_one_and_goes_by_the_suffix(cola, tmp_path):
    story = "\n".join(EVENTS)
    found = cola("graph", "-", "-m", "recency", "--target", 3, "--format", "json", stdin=story).json
    assert [(edge["cause"], edge["effect"]) for edge in found["edges"]] == [(0, 1), (1, 2)]
    assert found["root_causes"] == [0]
    for suffix, opening in ((".mmd", "flowchart"), (".dot", "digraph"), (".html", "<!doctype")):
        cola("graph", "-", "-m", "recency", "--top-k", 2, "-o", f"g{suffix}", stdin=story)
        assert (tmp_path / f"g{suffix}").read_text().startswith(opening)


def test_text_stays_text():
    graph = Reasoner("recency").graph(HOSTILE)
    mermaid = graph.to_mermaid()
    assert mermaid.count("-->") == 2 and mermaid.count('"') == 10 and not {"`", "%"} & set(mermaid)
    assert "<b>x" not in mermaid + graph.to_html()
    assert "[red]z[/red]" in str(graph)
    assert "\x1b" not in mermaid + graph.to_dot() + graph.to_html() + str(graph)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_the_text_as_it_was_given():
    dot = Reasoner("recency").graph(HOSTILE[:2]).to_dot()
    drawn = json.loads(subprocess.run(["dot", "-Tjson"], input=dot, capture_output=True, text=True).stdout)
    labels = [" ".join(step["text"] for step in node["_ldraw_"] if "text" in step) for node in drawn["objects"]]
    assert labels == [f"1: {HOSTILE[0]}", f"2: {HOSTILE[1]}"] and len(drawn["edges"]) == 1
