"""Asking a chat model (Section 7.4). Its reply is kept, as in Appendix F."""

import re
from dataclasses import dataclass

from causal_cola.backends.language_model import Draw, Writer
from causal_cola.backends.runtime import Runtime
from causal_cola.backends.server import ServerSampler
from causal_cola.explanation import Reply
from causal_cola.methods.base import Assessment
from causal_cola.settings import Settings
from causal_cola.stages.sentences import words_of
from causal_cola.story import Story

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_AND = r"(?:\s*(?:,|&|\band\b)\s*)+"
_NUMBER = r"(?:#|E|event )?\d{1,3}\b"
_ORDINAL = f"(?:{'|'.join(_ORDINALS)})"
_NUMBERED = re.compile(
    rf"(?:\bevents?(?: numbers?)?(?: is| are)?:?\s*|\banswer(?: is)?:?\s*|\b(?=E\d)|^\W*)"
    rf"({_NUMBER}(?:{_AND}{_NUMBER})*)"
    rf"|\b({_ORDINAL}(?:{_AND}(?:the )?{_ORDINAL})*) events?\b",
    re.IGNORECASE,
)
_NO_CAUSE = re.compile(r"\W*(?:answer\W*)?(?:none|no event)\b", re.IGNORECASE)
_THINKING = re.compile(r"<think>.*?(?:</think>|$)", re.DOTALL)


@dataclass
class Chat:
    model: Writer
    max_tokens: int
    lead_in: bool = False  # a small model recites the story unless its answer is begun for it
    name: str = "chat"

    def assess(self, story: Story, top_k: int | None = None) -> Assessment:
        opening = "The earlier events behind it are events" if top_k and top_k > 1 else "It happened because of event"
        draw = Draw(chat_prompt(story, top_k), 1, self.max_tokens, temperature=0, prefix=opening * self.lead_in)
        text = self.model.sample(draw)[0].text.strip()
        named = named_events(text, story)
        order = named or []
        scores = [1 / (1 + order.index(index)) if index in order else 0.0 for index in range(story.target)]
        warnings = []
        if named is None:
            warnings.append("no answer could be read from the chat model's reply")
        elif top_k is not None and len(named) < top_k:
            warnings.append(f"the chat model named {len(named)} of {top_k} causes; the rest are drawn by lot")
        reply = Reply(text=text, parsed=named is not None)
        return Assessment(scores, len(order), warnings=warnings, reply=reply, depends_on_k=True)


def chat_prompt(story: Story, top_k: int | None) -> str:
    """The paper's question, with numbered events and a form of answer that a program can read."""
    chain = "\n".join(f"Event {number}: {event}" for number, event in enumerate(story.events[: story.target + 1], 1))
    how_many = "" if top_k is None else f"{top_k} "
    return (
        f"Given a story as a chain of events\n{chain}\n"
        f"which {how_many}event(s) in the first {story.target} events more plausibly cause the last event?\n"
        "Give the event number(s) on the first line, then explain briefly."
    )


def named_events(reply: str, story: Story) -> list[int] | None:
    """The candidates that a reply gives as its answer, in its order; None if it gives none.

    Only the first paragraph that names any counts, or just its first line if that is a bare answer:
    the explanation goes on to mention events that it rules out.
    """
    answer = _THINKING.sub("", reply).replace("*", "").strip()
    if _NO_CAUSE.match(answer):
        return []
    if _recites(answer, story):
        return None
    for paragraph in re.split(r"\n\s*\n", answer):
        lines = paragraph.splitlines()
        is_list = all(_NUMBERED.match(line.lstrip("- ")) for line in lines[:2])
        for line_number, line in enumerate(lines):
            named = _mentions(line, story)
            if named and is_list:
                named += [index for later in lines[line_number + 1 :] for index in _listed(later, story)]
            if named:
                return list(dict.fromkeys(named))
    return None


def _recites(answer: str, story: Story) -> bool:
    """Whether the reply lists the whole chain again, which names every event and chooses none."""
    listed = re.findall(r"^\W*event (\d+)\b", answer, re.IGNORECASE | re.MULTILINE)
    is_chain = listed[: story.target + 1] == [str(number) for number in range(1, story.target + 2)]
    return is_chain and bool(re.match(r"\W*event 1\b", answer, re.IGNORECASE))


def _listed(line: str, story: Story) -> list[int]:
    is_item = re.match(r"\W*(?:\d+[.)]\s|(?:event )?\d+\s*(?::|$))", line, re.IGNORECASE)
    return _mentions(line, story) if is_item else []


def _mentions(line: str, story: Story) -> list[int]:
    """Candidates named by number or, failing that, quoted whole."""
    text = re.sub(r"^\s*\d+[.)]\s+(?=event \d)", "", line, flags=re.IGNORECASE)  # a list's own numbering
    spoken = f" {' '.join(words_of(text))} "
    places = {index: spoken.find(f" {' '.join(words_of(event))} ") for index, event in enumerate(story.candidates)}
    quoted = sorted((index for index, place in places.items() if place >= 0), key=places.__getitem__)
    if quoted and re.match(r"\s*\d+[.)]\s", text):
        return quoted
    for sentence in re.split(r"(?<=[a-z\d][.!?])\s+(?=[A-Z])", text):
        numbers = [
            int(word) if word.isdigit() else _ORDINALS.index(word) + 1
            for found in _NUMBERED.finditer(sentence)
            for word in re.findall(rf"\d+|{_ORDINAL}", (found[1] or found[2]).lower())
        ]
        if named := [number - 1 for number in numbers if 1 <= number <= story.target]:
            return named
    return quoted


def build(settings: Settings, runtime: Runtime) -> Chat:
    chat = settings.chat
    if chat.server is None:
        return Chat(runtime.language_model(chat.model), chat.max_tokens, lead_in=True)
    sampler = ServerSampler(chat.server, chat.model, chat.timeout, chat.retries)
    return Chat(Writer(sampler, runtime.cache, runtime.seed), chat.max_tokens)
