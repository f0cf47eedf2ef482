"""Setting aside the lines of a text that are about the story, not in it."""

import logging
import re

from causal_cola.stages.clauses import find_clause

logger = logging.getLogger(__name__)

BULLET = re.compile(r"(?:[-*+•–]|\(?\d{1,3}[.)])\s+")
SENTENCE_END = re.compile(r"""[.!?…]["'”’)\]]*$""")
_TIME = re.compile(r"\[?(?:\d{1,2}:\d\d|\d{4}-\d\d-\d\d)")
_HEADING = re.compile(r"\s*#{1,6}\s")
_RULE = re.compile(r"([-=*_])(?:\s*\1){2,}|(?:```|~~~)\w*")  # or a code fence
_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n)+---$", re.MULTILINE)
_MAX_TITLE_WORDS = 12
_MAX_TITLE_LINES = 3


def is_item(line: str) -> bool:
    """Whether a line opens a list item or a timeline entry."""
    return bool(BULLET.match(line) or _TIME.match(line))


def without_headings(lines: list[str]) -> list[str]:
    """Markdown headings, rules and front matter, and a title above the story, become empty lines."""
    front_matter = _FRONT_MATTER.match("\n".join(lines[:50]))
    marked = set(range(1, front_matter[0].count("\n") if front_matter else 0))
    marked |= {at for at, line in enumerate(lines) if _HEADING.match(line)}
    kept = ["" if at in marked or _RULE.fullmatch(line.strip()) else line for at, line in enumerate(lines)]
    for at in sorted(marked):
        logger.info("Line %d is a heading, not an event: %s", at + 1, lines[at].strip())
    for at in _title_lines([line.strip() for line in kept]):
        logger.warning("line %d is read as a title; if it is an event, end it with a full stop: %s", at + 1, lines[at])
        kept[at] = ""
    return kept


def _title_lines(lines: list[str]) -> list[int]:
    """The first few lines, if they are no sentences and the story below is written differently."""
    written = [at for at, line in enumerate(lines) if line]
    count = next((count for count, at in enumerate(written) if not _may_be_title(lines[at])), 0)
    if not 0 < count <= _MAX_TITLE_LINES:
        return []
    titles, first, last = written[:count], written[count], written[-1]
    if is_item(lines[first]) or lines[titles[-1]].endswith(":"):
        return titles
    is_set_apart = not lines[first - 1] or (
        lines[first][0].isupper() and all(_is_title_case(lines[at]) for at in titles)
    )
    return titles if is_set_apart and SENTENCE_END.search(lines[last]) else []


def _may_be_title(line: str) -> bool:
    if is_item(line) or SENTENCE_END.search(line) or len(line.split()) > _MAX_TITLE_WORDS:
        return False
    return line.endswith(":") or _is_title_case(line) or find_clause(line) is None


def _is_title_case(line: str) -> bool:
    words = line.split()
    return len(words) > 1 and not words[-1].islower() and all(not word.islower() for word in words if len(word) > 3)
