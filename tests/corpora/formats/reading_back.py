"""What a format's reader gives for a file, in forms that are easy to compare."""

import pickle

from tokenloupe import load_corpus
from tokenloupe.corpora.files import File
from tokenloupe.corpora.formats.recognition import format_of
from tokenloupe.linguistics.gold import gold_text, parse_gold
from tokenloupe.linguistics.morphemes import with_bars


def units(path, **options):
    """Those of each text that counts, in order."""
    corpus = load_corpus(path, **options)
    return [corpus.units(language.code) for language in corpus.languages]


def offered(path):
    """The filled units of each text that does not count unasked, after a trip to a worker."""
    contents = pickle.loads(pickle.dumps(format_of(File(path)).read(File(path))))
    return {source.name: list(filter(None, source.units())) for source in contents.sources if source.left_out}


def gold(path):
    """The words that can be scored, as `cat|s`, and the entries that cannot."""
    parsed = parse_gold(gold_text(path))
    return [with_bars(word.word, word.cuts) for word in parsed.words], [entry.text for entry in parsed.unusable]
