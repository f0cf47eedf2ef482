"""The prompt that Section 6.3's two language-model baselines share: "If E1, ..., En, En because Ei"."""

from causal_cola.stages.wording import as_clause, mid_sentence
from causal_cola.story import Story


def because_prompt(story: Story) -> tuple[str, list[str]]:
    """The opening, up to "because", and the ending for each candidate."""
    clauses = [mid_sentence(as_clause(event)) for event in story.events[: story.target + 1]]
    return f"If {', '.join(clauses)}, {clauses[-1]} because", [f"{clause}." for clause in clauses[:-1]]
