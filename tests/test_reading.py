import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from causal_cola import InputError, Story
from causal_cola.reading.records import parse_records, read_records
from causal_cola.reading.stories import read_story, story_of
from causal_cola.reading.text import split_events

EVENTS = [
    "Dr. Lee paid $3.50 for a coffee at the station.",
    '"Stop! Wait for me," Anna called.',
    "The train left without them.",
]
PROSE = " ".join(EVENTS)


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        "\n".join(EVENTS),
        "\r\n\r\n".join(EVENTS),
        f"{EVENTS[0]} {EVENTS[1]}\n\n{EVENTS[2]}",
        "# The train\n\n" + "\n".join(f"- {event}" for event in EVENTS),
        "What happened:\n" + "\n".join(f"{number}) {event}" for number, event in enumerate(EVENTS, 1)),
        "\n".join(textwrap.fill(event, 30, initial_indent="* ", subsequent_indent="  ") for event in EVENTS),
        f"The train\n=========\n{PROSE}",
        f"The Missed Train\nBy Ann Lee\n\n{PROSE}",
        f"The Missed Train\n{PROSE}",
        f"---\ntitle: It left\n---\n{PROSE}",
        f"{EVENTS[0]}\n\n- {EVENTS[1]}\n\n- {EVENTS[2]}",
        f"\ufeffThe train\n\n{PROSE}\n",
    ],
)
def test_ways_of_typing_one_story(text):
    assert split_events(text) == EVENTS


@pytest.mark.parametrize("width", range(25, 110, 3))
def test_hard_wrapped_prose(width):
    assert split_events(textwrap.fill(PROSE, width)) == EVENTS


@pytest.mark.parametrize(
    "lines",
    [
        ["Disk filled", "nginx crashed.", "Customers left."],
        ["Tom woke up late", "he missed the bus to the office", "he was late for work"],
        ["woke up late", "missed the bus", "got fired"],
        ["Sam woke up very late on Monday morning", "He missed the bus.", "He got fired."],
        ["Sam woke up. It was late.", "He missed the bus.", "He got fired."],
        ["09:00 Deploy began. All green.", "09:05 Disk full. Pager fired."],
    ],
)
def test_one_event_a_line(lines):
    assert split_events("\n".join(lines)) == lines


@pytest.mark.parametrize(
    "events",
    [
        ["Tom loved the '90s.", "He bought a car.", "His parents' insurance paid."],
        ['He bought a 50" TV.', "It broke.", 'He got a 40" one.'],
        ['She said "Wait! Take route 66" and left.', "He got lost."],
        ["It rained :( all day.", "We left.", "It cleared :) at last."],
    ],
)
def test_a_stray_mark_swallows_no_sentence(events):
    assert split_events(" ".join(events)) == events


def test_a_first_event_with_no_full_stop_is_no_title():
    events = ["Tom forgot his umbrella", "It began to rain.", "He got wet."]
    assert split_events("\n\n".join(events)) == events


def test_a_long_story_fits_a_cell_and_a_bad_row_spares_the_rest(write_rows):
    long = ["We " + "walked and talked " * 33 + "on."] * 200
    records = list(read_records(write_rows(["id\tstory", '1\t"Stop," she said.', f"2\t{' '.join(long)}"], "a.tsv")))
    assert "broken quoting" in records[0].problem
    assert list(story_of(records[1]).events) == long


def test_the_split_can_be_forced():
    text = "# A. Title\nIt rained. We left."
    assert split_events(text, "lines") == ["# A. Title", "It rained. We left."]
    assert split_events("A fell. B ran.\nC hid.\nD sat.", "sentences") == ["A fell.", "B ran.", "C hid.", "D sat."]


@given(st.text(alphabet='ab C.!?"*_\n ', max_size=80), st.sampled_from(["auto", "sentences", "lines"]))
def test_no_letter_is_lost(text, mode):
    text = f"So. {text}"
    assert "".join(filter(str.isalpha, "".join(split_events(text, mode)))) == "".join(filter(str.isalpha, text))


STORIES = [("It rained, hard.", "We got wet."), ("Zoë sang.", "All clapped.")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            'storyid,storytitle,sentence1,sentence2\n1,T,"It rained, hard.",We got wet.\n2,U,Zoë sang.,All clapped.\n',
        ),
        (
            "a.csv",
            "\ufeffMy stories;;\r\n\r\nSentence 2;SENTENCE 1;\r\n"
            "We got wet.;It rained, hard.;\r\n;;\r\nAll clapped.;Zoë sang.;\r\n",
        ),
        ("a.tsv", "id\tText\n1\tIt rained, hard. We got wet.\n2\tZoë sang. All clapped.\n"),
        ("a.csv", 'story\n"It rained, hard.\nWe got wet."\nZoë sang. All clapped.'),
        ("a.jsonl", "\n" + "\n\n".join(json.dumps({"Story": story}) for story in STORIES)),
        ("a.jsonl", "\n".join(json.dumps(story) for story in STORIES)),
        ("a.json", json.dumps([{"story": story} for story in STORIES], indent=2)),
        ("a.json", json.dumps(STORIES)),
        ("a.json", "\n".join(json.dumps({"story": story}).replace('", ', '",\n') for story in STORIES)),
        ("a.csv", ",story\n" + "".join(f'{row},"{list(story)}"\n' for row, story in enumerate(STORIES))),
        ("a.json", "\n".join(json.dumps({"story": story}, indent=2) for story in STORIES)),
    ],
)
def test_ways_of_saving_many_stories(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert [story_of(record).events for record in read_records(tmp_path / name)] == STORIES


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", b'\n{"story": ["A ran.", "B fell."]}\n{"story": [', "line 3: not valid JSON"),
        ("a.jsonl", b'{"story": ["A ran.", 7]}', "line 1: event 2 is int"),
        ("a.jsonl", b'{"story": ["A ran.", "B fell."], "res_idx": true}', "whole number"),
        ("a.json", b'[\n{"story": "A ran. B fell."},\n{"tale": 1}]', 'line 3: no "story"'),
        ("a.csv", b"story\nIt rained, hard. We got wet.", "line 2: more cells than columns"),
        ("a.csv", b'story\n"It rained. We got wet.\nA ran. B fell.', "line 2: broken quoting"),
        ("a.csv", b"sentence1,sentence2,sentence3\nA ran.,,C fell.", "sentence2 is empty"),
        ("a.csv", b"sentence1,sentence2,sentence3\nA ran.,B fell.", "cut short"),
        ("a.csv", b"story,Story\na,b", "two columns"),
        ("a.csv", b"a,b\n1,2", "column header"),
        ("a.csv", "story\nZoë sang. All clapped.".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        [story_of(record) for record in read_records(tmp_path / name)]


@pytest.mark.parametrize("content", [json.dumps(EVENTS), json.dumps({"story": EVENTS}, indent=1), PROSE])
def test_one_story_from_json_or_text(tmp_path, content):
    (tmp_path / "story").write_text(content)
    assert read_story(tmp_path / "story") == Story(tuple(EVENTS), 2)


def test_limits_stand_above_real_use():
    assert Story.of([" ".join(["wonderful"] * 100)] * 200).target == 199


def test_a_code_fence_is_no_event():
    assert split_events("```text\n- Al ran.\n- He fell.\n```") == ["Al ran.", "He fell."]


@pytest.mark.parametrize(
    "events",
    [
        ["**Dr. Lee** was late.", "*Mr. Bo* left."],
        ["<b>Dr. Lee was late.</b>", "She ran.", "_Mrs. Ito_ waited."],
        ["**It rained.**", "`deploy.sh` failed.", "*Why?*", "The 2 * 3 grid broke."],
    ],
)
def test_markup_moves_no_break(events):
    assert split_events(" ".join(events), "auto") == events


@pytest.mark.parametrize("rows", ['{"text": "A ran. B hid."}', "text\nA ran. B hid."])
def test_a_code_fence_is_no_row(rows):
    [record] = parse_records("rows", iter(f"```json\n{rows}\n```\n".splitlines(keepends=True)))
    assert record.fields == {"text": "A ran. B hid."}
