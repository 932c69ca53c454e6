"""A script's running text: its action sentences, who is in a scene, and the places that a sentence mentions."""

import re
from collections.abc import Iterator

from bgplan.judges.rules.vocabulary import Term, english_terms, korean_head, korean_terms, noun_for, plain
from bgplan.story.index import Story, StoryScene

_LONGEST_SENTENCE = 400
_SENTENCE_END = re.compile(r"(?<!\bMr\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\bMrs\.)(?<=[.!?。])\s+|\n")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")
_CUE_LINE = re.compile(r"([A-Z][A-Z.' -]{1,30}?)(?: ?\([^)]{0,30}\))*")
_CUE_AND_SPEECH = re.compile(r"([^\W\d][\w ]{0,19}?) ?(?:\([^)]{0,30}\) ?)?(?::|\t| {3})")
_NAME_LINE = re.compile(r"((?:[A-Z][a-z]+\.? )?[A-Z][a-z]+|[가-힣]{2,3}(?<![다실방밤낮]))(?: ?\([^)]{0,30}\))*")
# A script that has lost its line breaks: OTTO (quietly) It's gone. 민수 (놀라며) 불이야.
_RUN_IN_CUE = re.compile(
    r"(?:^|(?<=[.!?] ))(?!(?:THE|AN|ON|IN|AT|LATER|SUDDENLY|THEN|BOOM|CRASH|BANG)\b)"
    r"(?:[A-Z]{2}[A-Z.'-]{0,20}(?: [A-Z][A-Z'-]{1,20})?"
    r"(?: ?\([^)\d]{0,30}\) (?=[A-Z])|:? (?:-- |— )?(?=[A-Z][a-z']|[AI] ))"
    r"|[가-힣]{2,4} ?(?:\([^)\d]{1,30}\) ?:?|:) )"
)
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”|‘[^‘’]*’|「[^「」]*」|(?<!\w)\'[^\']*[.!?,]\'')
_WORD = re.compile(r"[^\W_]+(?:'s\b)?")
_SUBJECT = re.compile(r"[A-Z][A-Za-z]+(?= [a-z]+s\b| and [A-Z])|[가-힣]{2,4}(?=, )")
_PARTICLE = re.compile(r"(?:이다|에서|으로|까지|부터|[을를이가은는에로의와과도])(?:는|도|의)?$")


def sentences(text: str) -> Iterator[str]:
    """Each is found word for word in the text, so it can be quoted."""
    for part in _SENTENCE_END.split(text):
        start = 0
        while len(part) - start > _LONGEST_SENTENCE:
            limit = start + _LONGEST_SENTENCE
            cuts = (part.rfind(mark, start + _LONGEST_SENTENCE // 2, limit) + 1 for mark in (",", " "))
            end = next(filter(None, cuts), limit)
            yield from filter(None, [part[start:end].strip()])
            start = end
        yield from filter(None, [part[start:].strip()])


def unquoted(text: str) -> Iterator[str]:
    """The sentences outside quotation marks."""
    return (sentence for part in _QUOTED.split(text) for sentence in sentences(part))


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """(speaker, line); the speaker is "" for action. Speech runs to a blank line, or for one line if there are none."""
    has_paragraphs = bool(_BLANK_LINE.search(text.strip()))
    speaker, has_spoken = "", False
    for line in map(str.strip, text.splitlines()):
        if has_spoken and not (line and has_paragraphs):
            speaker, has_spoken = "", False
        if cue := _CUE_LINE.fullmatch(line):
            speaker, has_spoken = "" if line.endswith(".") else cue[1], False
        elif not speaker and (cue := _NAME_LINE.fullmatch(line)):
            speaker, has_spoken = cue[1], False
        elif cue := _CUE_AND_SPEECH.match(line):
            yield cue[1], line
        elif line and not (speaker and line.startswith("(") and line.endswith(")")):
            yield speaker, line
            has_spoken = True


def action(scene: StoryScene) -> Iterator[str]:
    """The sentences that are not spoken: talk of a fire or a door is no evidence of one."""
    for speaker, line in _lines(scene.text):
        if not speaker:
            yield from unquoted(_RUN_IN_CUE.split(line, 1)[0])


def casts(story: Story) -> list[frozenset[str]]:
    """By scene position: which of the episode's speakers and names the scene mentions."""
    speakers = {
        plain(speaker).rpartition(" ")[2] for scene in story.scenes for speaker, _ in _lines(scene.text) if speaker
    }
    speakers.update(word for name in story.episode.proper_nouns for word in plain(name).split()[:1])
    speakers.update(_subjects(story))
    worded = (set(stems(scene.text)) for scene in story.scenes)
    return [frozenset(words & speakers or words & {"he", "she"}) for words in worded]


def _subjects(story: Story) -> set[str]:
    """Names that only the action gives: "Mina waits", "민수, 웃는다"."""
    text = "\n".join(scene.text for scene in story.scenes)
    common = {word for word in _WORD.findall(text) if word.islower()} | {"he", "she", "it", "this", "there"}
    found = (_SUBJECT.match(sentence) for scene in story.scenes for sentence in action(scene))
    return {name for match in found if match and (name := plain(match[0])) not in common and not korean_head(name)[1]}


def stems(text: str) -> Iterator[str]:
    """Each word, also without its 's or its particle."""
    for word in dict.fromkeys(_WORD.findall(plain(text))):
        yield from (word, word.removesuffix("'s"), _PARTICLE.sub("", word))


def terms_in(sentence: str) -> list[Term]:
    words = _WORD.findall(plain(sentence))
    if all(map(str.isascii, words)):
        return list(english_terms(words))
    return [term for word in words for term in korean_terms(_without_particle(word[-20:]))]


def _without_particle(word: str) -> str:
    """복도 and 도로 only look as if they ended in one, and 창고가 only as if it ended in 고가."""
    stem = _PARTICLE.sub("", word) or word
    is_whole = noun_for(word) or (korean_head(word)[1] and not noun_for(stem))
    return word if is_whole or word.endswith("의") else stem
