"""Asking a chat model (Section 7.4). Its reply is kept, as in Appendix F."""

from dataclasses import dataclass

from causal_cola.backends.language_model import Draw, Writer
from causal_cola.backends.runtime import Runtime
from causal_cola.backends.server import ServerSampler
from causal_cola.explanation import Reply
from causal_cola.methods.base import Assessment
from causal_cola.methods.replies import named_events
from causal_cola.settings import Settings
from causal_cola.story import Story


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


def build(settings: Settings, runtime: Runtime) -> Chat:
    chat = settings.chat
    if chat.server is None:
        return Chat(runtime.language_model(chat.model), chat.max_tokens, lead_in=True)
    sampler = ServerSampler(chat.server, chat.model, chat.timeout, chat.retries)
    return Chat(Writer(sampler, runtime.cache, runtime.seed), chat.max_tokens)
