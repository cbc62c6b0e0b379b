"""Transcripts of recordings: Praat's TextGrids, and CHAT, the format of CHILDES and TalkBank.

Both give one unit for each utterance, with all speakers as one text. A TextGrid does not say how its tiers are related,
so that follows from their times and names. CHAT's words come without the transcriber's codes.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import regex

from ...errors import CorpusError
from ...text.languages import is_same_language, recognise
from ..files import Contents, File, SegmentedWord, Source
from .elan import COMMENT_NAME, TRANSLATION_NAME, language_in_name, spells_its_words
from .headers import well_known_language
from .interlinear import add_to_field, english_if_so, segmented_words, units_by_field

# What forced aligners (Montreal, MAUS, SPPAS) and transcribers write for a pause or a noise.
_NO_SPEECH = re.compile(r"^(?:sil|sp|spn|[#_+*])$|<[^<>\s]+>|\{[A-Z]{2}\}|^\[(?:noise|laughter|bracketed)\]$")
_SOUNDS_NAME = re.compile(r"(?i)(?<![a-z])(phon|fon[eé]|seg(ment)?s?$|syll|s[ií]lab|tone|tobi|(mau|kan|mas|pos|ph)$)")
_WORDS_NAME = re.compile(r"(?i)(?<![a-z])(words?|wd|mots?|palabras?|palavras?|wort|wörter|ort-mau)(?![a-z])")
_MORPHEMES_NAME = re.compile(r"(?i)(?<![a-z])(mor[pf]|mb(?![a-z]))")
_LABEL = re.compile(r"\S*\d\S*")
# Long or short, a Praat file is its quoted strings and free-standing numbers. All else is comment, as is `!` onwards.
_PRAAT_VALUE = regex.compile(r'("(?:[^"]|"")*+"|(?<![^\s=])[-+]?\d[\d.eE+-]*+(?!\S))|!.*')
_TRIGRAPH = re.compile(r"\\[^\s\\]{2}")
_SHORTEST_PAUSE_SECONDS = 0.15
_SAME_SECONDS = 0.1

_CHAT_START = re.compile(r"\s*@(UTF8|Begin|Font|PID|Languages|Participants)\b")
_CHAT_LINE = re.compile(r"(?m)^(@Begin\s|@Participants:|\*\w+:\s)")
_AFTER_TIER_NAME = re.compile(r"(?m)^([*%@][\w ]+:) +")
_OTHER_LANGUAGE = re.compile(r"\[- ([a-z]{3})\]")
_TIME_BULLET = re.compile("\x15[^\x15]*\x15")
_SPECIAL_TERMINATOR = re.compile(r'^\+[./"!?=]*([.?!])$')
# Events, untranscribed speech, repeated sounds, and the marks of length, stress, pitch, pace, voice and affixes.
_CHAT_CODES = re.compile(r"^(?:&.*|\+.*|xxx|yyy|www)$|↫[^↫]*↫|[@$].*|[:^+#~ˈˌ‡„↑↓⇗↗→↘⇘∞≈≋≡∙∆∇°▔▁☺♋⁇∬∮§⁎◉∾⤇⤆⌈⌉⌊⌋]")
_LETTER = regex.compile(r"\p{L}")


class _Interval(NamedTuple):
    start: float
    end: float
    text: str


@dataclass(frozen=True, eq=False)
class _Tier:
    name: str
    intervals: list[_Interval]
    """The filled ones, in order of time."""
    has_points: bool = False

    @cached_property
    def texts(self) -> list[str]:
        return [interval.text for interval in self.intervals]

    @cached_property
    def mean_length(self) -> float:
        return sum(map(len, self.texts)) / len(self.texts)

    def position_of(self, other: _Interval) -> int | None:
        """Which of its intervals the middle of `other` lies in."""
        middle = (other.start + other.end) / 2
        position = bisect_right(self.intervals, middle, key=lambda interval: interval.start) - 1
        return position if position >= 0 and middle <= self.intervals[position].end else None

    def covers(self, other: "_Tier") -> bool:
        inside = sum(self.position_of(interval) is not None for interval in other.intervals)
        return inside > len(other.intervals) / 2

    def is_annotated_by(self, other: "_Tier") -> bool:
        """Whether `other` has its times, or divides them. A speaker who talks over it does neither."""
        if not self.covers(other):
            return False
        if _WORDS_NAME.search(other.name) or len(other.intervals) >= 2 * len(self.intervals):
            return True
        pairs = [(self.position_of(interval), interval.start) for interval in other.intervals]
        level = sum(at is not None and abs(self.intervals[at].start - start) < _SAME_SECONDS for at, start in pairs)
        return level > len(pairs) / 2

    def under(self, parent: "_Tier") -> list[str]:
        """Its text during each interval of `parent`."""
        texts: dict[int | None, str] = {}
        for interval in self.intervals:
            add_to_field(texts, parent.position_of(interval), interval.text)
        return [texts.get(position, "") for position in range(len(parent.intervals))]


def is_text_grid(opening: str) -> bool:
    return bool(re.match(r'\s*File type = "ooTextFile[^"]*"\s+(Object class = )?"TextGrid"', opening))


def read_text_grid(file: File) -> Contents:
    tiers = _tiers(file)
    if not tiers:
        return Contents([], file.encoding)
    speakers = _speakers_tiers(tiers)
    turns = sorted(turn for tier in speakers for turn in _utterances(tier))
    main = _Tier(" + ".join(tier.name for tier in speakers), turns)
    language = language_in_name(main.name) if len(speakers) == 1 and well_known_language(main.name) else None
    sources = [Source(main.name, partial(iter, main.texts), language, kind="tier")]

    translations: dict[str | None, list[_Tier]] = defaultdict(list)
    offered = []
    for tier in tiers:
        source = Source(tier.name, partial(iter, tier.texts), kind="tier", table=tier.name)
        if tier in speakers:
            offered += [replace(source, left_out=f"one speaker of {main.name}")] if len(speakers) > 1 else []
        elif gold := _gold(tier, tiers):
            offered.append(replace(source, left_out="morphemes", gold=partial(iter, gold)))
        elif _not_speech(tier):
            offered.append(replace(source, left_out=_not_speech(tier)))
        elif main.covers(tier) and (TRANSLATION_NAME.search(tier.name) or language_in_name(tier.name)):
            translations[language_in_name(tier.name)].append(tier)
        else:
            offered.append(replace(source, left_out="words, or text that is not marked as a translation"))
    for language, group in translations.items():
        intervals = sorted(interval for tier in group for interval in tier.intervals)
        whole = _Tier(" + ".join(tier.name for tier in group), intervals)
        units = whole.under(main)
        language = language or english_if_so(units)
        sources.append(Source(whole.name, partial(iter, units), language, kind="tier", is_translation=True))

    notes = []
    trigraph = next(filter(None, map(_TRIGRAPH.search, main.texts)), None)
    if trigraph:
        notes.append(
            f"{file.name} spells letters with backslashes, as in “{trigraph[0]}”, and those were read as typed. "
            "In Praat, choose Modify, then Convert to Unicode, and save it again."
        )
    return Contents([*sources, *offered], file.encoding, aligned=True, notes=notes)


def _tiers(file: File) -> list[_Tier]:
    """praatio is not used, since it fails on times that Praat itself writes, such as -1 and 1e-05."""
    values = islice(filter(None, _PRAAT_VALUE.findall(file.text())), 4, None)  # After the type, class, start and end.
    damaged = CorpusError(f"{file.name} is cut off, damaged, or not a TextGrid. In Praat, use Save as text file.")

    def string() -> str:
        quoted = next(values)
        if not quoted.startswith('"'):
            raise damaged
        return str(quoted[1:-1].replace('""', '"'))

    tiers = []
    try:
        for _ in range(int(next(values))):
            has_points, name = string() != "IntervalTier", string()
            _start, _end, size = islice(values, 3)
            intervals = []
            for _ in range(int(size)):
                start = float(next(values))
                end = start if has_points else float(next(values))
                if text := " ".join(_NO_SPEECH.sub("", string().strip()).split()):
                    intervals.append(_Interval(start, end, text))
            tiers.append(_Tier(name, sorted(intervals), has_points))
    except (StopIteration, ValueError):
        raise damaged from None
    if any(values):
        raise damaged
    return [tier for tier in tiers if tier.intervals]


def _not_speech(tier: _Tier) -> str | None:
    """What a tier holds in place of words or sentences, or None if it holds those."""
    labels = sum(bool(_LABEL.fullmatch(text[:100])) or not _LETTER.search(text) for text in tier.texts)
    if tier.has_points or labels > len(tier.texts) / 2:
        return "labels"
    if _SOUNDS_NAME.search(tier.name) and sum(" " in text for text in tier.texts) <= len(tier.texts) / 2:
        return "sounds or their labels"
    if COMMENT_NAME.search(tier.name):
        return "notes or glosses"
    return "morphemes" if _MORPHEMES_NAME.search(tier.name) else None


def _speakers_tiers(tiers: Sequence[_Tier]) -> list[_Tier]:
    """The first tier with long intervals, and those like it that are filled at other times."""
    speech = [tier for tier in tiers if not _not_speech(tier)] or list(tiers)
    originals = [tier for tier in speech if not TRANSLATION_NAME.search(tier.name)] or speech
    english = recognise("en")
    originals = [tier for tier in originals if not is_same_language(recognise(tier.name), english)] or originals
    longest = max(tier.mean_length for tier in originals)
    speakers: list[_Tier] = []
    for tier in sorted(
        originals, key=lambda tier: (bool(_WORDS_NAME.search(tier.name)), tier.mean_length < longest / 2)
    ):
        if not any(other.is_annotated_by(tier) for other in speakers):
            speakers.append(tier)
    return speakers


def _utterances(tier: _Tier) -> list[_Interval]:
    """A tier of words has an utterance between two pauses."""
    if not _WORDS_NAME.search(tier.name):
        return tier.intervals
    runs: list[list[_Interval]] = []
    for word in tier.intervals:
        if not runs or word.start - runs[-1][-1].end >= _SHORTEST_PAUSE_SECONDS:
            runs.append([])
        runs[-1].append(word)
    return [_Interval(run[0].start, run[-1].end, " ".join(word.text for word in run)) for run in runs]


def _gold(tier: _Tier, tiers: Sequence[_Tier]) -> list[SegmentedWord]:
    """Syllables spell their word too, so a tier of morphemes must be named as one."""
    if not _MORPHEMES_NAME.search(tier.name):
        return []
    parents = [other for other in tiers if not _not_speech(other) and other.covers(tier)]
    for parent in sorted(parents, key=lambda other: other.mean_length):
        pairs = zip(parent.texts, tier.under(parent), strict=True)
        words = [word for text, morphemes in pairs for word in segmented_words(text, morphemes)]
        if spells_its_words(words):
            return words
    return []


def is_chat(opening: str) -> bool:
    return bool(_CHAT_START.match(opening) and _CHAT_LINE.search(opening))


def read_chat(file: File) -> Contents:
    from rustling.chat import CHAT

    # An editor may have turned the tab after a tier's name into spaces.
    text = _AFTER_TIER_NAME.sub("\\1\t", file.text().lstrip())
    try:
        transcript = CHAT.from_strs([text], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    except ValueError as error:
        raise CorpusError(f"{file.name} is not valid CHAT: {error}") from None
    main_language = next(iter(transcript.headers()[0].languages), "")
    records = []
    for utterance in transcript.utterances():
        if utterance.participant is None or utterance.tiers is None:  # A header between utterances.
            continue
        spoken = _spoken([token.word for token in utterance.tokens or ()])
        switch = _OTHER_LANGUAGE.search(utterance.tiers[utterance.participant])
        language = switch[1] if switch else main_language
        record = {("utterances", language): spoken, (f"*{utterance.participant}", language): spoken}
        for name, value in utterance.tiers.items():
            if name.startswith("%"):
                record[name, ""] = " ".join(_TIME_BULLET.sub("", value).split())
        records.append(record)

    fields = units_by_field(records)
    sources = []
    for name, language in sorted(fields, key=lambda field: (field[0] != "utterances", field[1] != main_language)):
        title = name if language in (main_language, "") else f"{name} {language}"
        source = Source(title, fields[name, language], language or None, kind="tier")
        if name == "utterances":
            # They are said at other times, so they translate nothing.
            sources.append(source if language == main_language else replace(source, left_out="another language"))
        elif name in ("%eng", "%xeng"):
            sources.append(replace(source, language="en", is_translation=True))
        elif name.startswith("*"):
            sources.append(replace(source, left_out="one speaker's utterances"))
        elif gold := _chat_gold(records, name, main_language):
            sources.append(replace(source, left_out="morphemes", gold=partial(iter, gold)))
        else:
            sources.append(replace(source, left_out="annotation"))
    return Contents(sources, file.encoding, aligned=True)


def _spoken(words: Sequence[str]) -> str:
    """`ice+cream ↑no: +...` gives `icecream no .`. An utterance with no word left is empty."""
    bare = [_CHAT_CODES.sub("", _SPECIAL_TERMINATOR.sub(r"\1", word)).replace("_", " ") for word in words]
    text = " ".join(" ".join(bare).split())
    return text if _LETTER.search(text) else ""


def _chat_gold(records: Sequence[dict[tuple[str, str], str]], name: str, language: str) -> list[SegmentedWord]:
    """`%mor` has lemmas and features. Some corpora have a tier of their own, such as `%xmb`, that divides the words."""
    if not re.match(r"%x?(mb|mor.|mph)|%xmor", name):
        return []
    words = []
    for record in records:
        words += segmented_words(record.get(("utterances", language), ""), record.get((name, ""), ""))
    return words if spells_its_words(words) else []
