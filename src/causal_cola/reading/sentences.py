"""Finding the sentences of a paragraph."""

import re

# The splitter never breaks inside quotes or brackets, so a mark that opens nothing ('90s, a 50" screen,
# a smiley) would make it swallow sentences up to the next such mark.
_FALSE_OPENER = re.compile(r"""(?<!\w)['‘’](?=\d|(?:em|til|cause|n)\b)|(?:(?<=[:;])|(?<=[:;]-))[()]|(?<=\d)["']""")
# Markup against a word would hide an abbreviation or a sentence's end from it.
_OPENING_MARKUP = re.compile(r"(?<!\S)(?:[*_`]{1,3}|<[a-z]{1,6}>)(?=\w)")
_CLOSING_MARKUP = re.compile(r"([.!?])([*_`]{1,3}|</[a-z]{1,6}>)(?!\S)")


def split_sentences(paragraph: str) -> list[str]:
    from sentencex import segment

    text = " ".join(paragraph.split())
    disguised = _CLOSING_MARKUP.sub(r"\2\1", _OPENING_MARKUP.sub(lambda mark: " " * len(mark[0]), text))
    disguised = _FALSE_OPENER.sub(lambda mark: mark[0] if _closes_a_quote(text, mark) else "_", disguised)
    sentences: list[str] = []
    start = 0
    for piece in segment("en", disguised):
        end = disguised.index(piece, start) + len(piece.rstrip())
        if sentences and not any(character.isalnum() for character in piece):
            sentences[-1] += text[start:end]
        else:
            sentences.append(text[start:end])
        start = end
    return [sentence.strip() for sentence in sentences if sentence.strip()]


def _closes_a_quote(text: str, mark: re.Match[str]) -> bool:
    nearby = text[max(0, mark.start() - 500) : mark.start()]
    return nearby[-1:].isdigit() and bool(re.search(rf"(?:^|\s){mark[0]}[^\W\d][^{mark[0]}]*$", nearby))
