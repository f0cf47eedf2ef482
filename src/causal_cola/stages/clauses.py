"""A light guess at an English event's subject and verb: enough to say where an alternative departs from it."""

import re
from dataclasses import dataclass

from causal_cola.stages.wording import as_clause


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BE = _words("am is are was were")
HAVE = _words("has have had")
MODALS = _words("can could may might must shall should will would")
DETERMINERS = _words("a an the this these those my your his her its our their every each some another no")
PREPOSITIONS = _words(
    "about across after against along around at before behind by down during for from in inside into near "
    "of off on onto out outside over through to under until up with without"
)
_PRONOUNS = _words("i you he she it we they")
_IRREGULAR_PAST = _words(
    "ate awoke beat became began bent bet bit bled blew bought broke brought built burnt burst came caught chose "
    "cost crept cut dealt did drank drew drove dug fed fell felt fled flew forgave forgot fought found froze gave "
    "got grew heard held hid hit hung hurt kept knelt knew laid lay leapt led left lent let lit lost made meant met "
    "mistook overheard overslept paid put quit ran rang read rode rose said sang sank sat saw sent set shook shone "
    "shot shut slept slid sold sought sped spent spilt split spoke sprang spread spun stole stood struck stuck "
    "stung swam swept swore swung taught thought threw told took tore understood went wept withdrew woke won wore "
    "wrote"
)
_COMMON_PRESENT = _words("does enjoys gets goes hates likes lives loves makes needs takes wants works")
_ADVERBS = _words("all almost already also always both even ever just later never now often once soon still then")
_SUBORDINATOR = r"(?:When|While|After|Before|As|Because|Since|If|Although|Once)\b"
_OPENING_PHRASE = re.compile(
    r"(?:\[?\d[\d:./T-]*[\d]\s?(?:[AaPp]\.?[Mm]\.?|UTC|Z)?\]?\s*[-–—:|]?\s+(?=[A-Z])"
    r"|(?:One|Last|That|The next|Every|This) (?:day|night|morning|afternoon|evening|week|weekend|month|year),? "
    r"|(?:So|But|And|Then|Now|Soon|Today|Yesterday|Finally|Eventually|Suddenly|Luckily|Unfortunately),? "
    r"|[^,\"“]{1,60}, "
    rf"|{_SUBORDINATOR} \S+ [^,]{{1,50}}? (?=(?:I|he|she|we|they) ))"
)
NEGATION = re.compile(r"\b(?:not|never|no|nobody|nothing|none|cannot)\b|n['’]t\b", re.IGNORECASE)


@dataclass(frozen=True)
class Clause:
    """ "One day, | the old pump | finally | failed | in the night": joined by spaces, the event again."""

    opening: str
    subject: str
    adverbs: str
    verb: str
    rest: str

    @property
    def has_auxiliary(self) -> bool:
        """Whether "not" can follow the verb: "had eaten", but not "had a dog"."""
        verb, following = self.verb.lower(), self.rest.partition(" ")[0].lower()
        is_perfect = verb in HAVE and (following.endswith(("ed", "en")) or following in _IRREGULAR_PAST | _ADVERBS)
        return verb in BE | MODALS or is_perfect

    @property
    def is_negative(self) -> bool:
        return bool(NEGATION.search(join(self.subject, self.adverbs, self.verb, self.rest.partition(" ")[0])))

    @property
    def is_past(self) -> bool:
        verb = self.verb.lower()
        return verb.endswith("ed") or verb in _IRREGULAR_PAST or verb in ("had", "was", "were")


def join(*parts: str) -> str:
    return " ".join(part for part in parts if part)


def find_clause(event: str) -> Clause | None:
    """The main clause, or None where no verb is recognised."""
    text = as_clause(event)
    opening = _OPENING_PHRASE.match(text)
    after_opening = opening and _split(opening[0].strip(), text[opening.end() :].split())
    whole = _split("", text.split())
    # "Tom ran, but he fell" has a comma too, yet its main clause comes first.
    is_subordinate = re.match(_SUBORDINATOR, text)
    if after_opening and (is_subordinate or not whole or not _split("", after_opening.opening.split())):
        return after_opening
    return whole


def _split(opening: str, words: list[str]) -> Clause | None:
    plain = [word.lower().strip(',;:"“”').replace("’", "'") for word in words]
    positions = range(1, min(len(words), 12))
    verb = next((at for at in positions if _is_verb(plain[at], plain[at - 1])), None) or next(
        (at for at in positions if _may_be_present_verb(words[at], plain[at - 1])), None
    )
    if verb is None:
        return None
    end = verb
    while end > 1 and _is_adverb(words[end - 1]) and plain[end - 2] not in DETERMINERS:
        end -= 1
    return Clause(opening, join(*words[:end]), join(*words[end:verb]), words[verb], join(*words[verb + 1 :]))


def _is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.islower() and word.endswith("ly") and word not in ("family", "supply"))


def _is_verb(word: str, previous: str) -> bool:
    if previous in DETERMINERS - {"this"} or previous in PREPOSITIONS or previous.endswith("'s"):
        return False
    if word in BE | HAVE | MODALS | _IRREGULAR_PAST or word.endswith("n't"):
        return True
    if previous in _PRONOUNS and word not in ("and", "or"):
        return not _is_adverb(word)
    return (len(word) > 3 and word.endswith("ed")) or word in _COMMON_PRESENT


def _may_be_present_verb(word: str, previous: str) -> bool:
    follows_noun = previous not in DETERMINERS | PREPOSITIONS and not previous.endswith("'s")
    return follows_noun and word.islower() and word.isalpha() and word.endswith("s") and not word.endswith("ss")
