"""The browser's tokenizer against `tokenizers`, in Chromium."""

import json
import sys
import unicodedata
from functools import cache

import pytest
import regex
import tokenizers

import tokenloupe
from tokenloupe.sharing.browser_tokenizer import pack, worker_code

from ..support import flores, flores_sample, large_baseline, lines, real, silbe, tangled_texts
from . import pipelines

ENCODE = """([source, texts]) => {
  const tokenizer = new Tokenizer(JSON.parse(source));
  const encodings = JSON.parse(texts).map((text) => tokenizer.encode(text));
  return JSON.stringify(encodings.map((encoding) => ({ ...encoding, decoded: tokenizer.decode(encoding.ids) })));
}"""
LONG_TEXTS = ["a" * 3_001, " " * 700 + "x", "雨" * 900, "e" + "\u0301\u0323" * 400, "🇫🇷" * 301, "." * 777, ""]
UNKNOWN = {"special_tokens": ["<unk>"], "roles": {"unk": "<unk>"}}
RECIPES = [
    *({"recipe": name} for name in ("default", "cijov", "kabyle", "oromo", "phrases")),
    {"recipe": "silbe", "min_document_characters": 0, "max_short_line_share": 1},
    {"method": "unigram", "style": "metaspace", "byte_fallback": True, "unicode_form": "NFKC", **UNKNOWN},
    {"style": "metaspace", "prefix_space": True, "split": "punctuation", "unicode_form": "NFD", **UNKNOWN},
    {"lowercase": True, "lowercase_rules": "turkic", "single_digits": True, "prefix_space": True},
    {"split": "gpt2", "digraphs": ["'s", "ch'", "ny"]},
    {"split": "o200k"},
]


@pytest.fixture(scope="module")
def engine(browser):
    page = browser.new_page()
    page.add_script_tag(content=worker_code())
    yield page
    page.close()


def differences(engine, source, texts):
    library = tokenizers.Tokenizer.from_str(source)
    library.no_padding()
    library.no_truncation()
    library.post_processor = None  # It would trim the offsets.
    ours = json.loads(engine.evaluate(ENCODE, [source, json.dumps(texts)]))
    found = []
    for text, got, expected in zip(texts, ours, library.encode_batch(texts), strict=True):
        # After a dropped symbol, or bytes that pass an unknown token, it is the library's offsets that are wrong.
        is_shifted = got["dropped"] or (got["offsets"] != sorted(got["offsets"]) and "<0x" in "".join(expected.tokens))
        if got["ids"] != expected.ids:
            found.append((text, "ids", got["ids"], expected.ids))
        elif not is_shifted and list(map(tuple, got["offsets"])) != expected.offsets:
            found.append((text, "offsets", got["offsets"], expected.offsets))
        elif got["decoded"] != library.decode(expected.ids, skip_special_tokens=False):
            found.append((text, "decoded", got["decoded"]))
    return sorted(found, key=lambda difference: len(difference[0]))[:2]


@cache
def all_texts():
    """A line of every FLORES language, and awkward strings."""
    return [*flores_sample(1), *tangled_texts(400), *LONG_TEXTS]


@pytest.mark.parametrize(
    "spec",
    ["gpt2", "mbert", "xlm-roberta", "smollm2", "bytes", "google-bert/bert-base-uncased", "google/flan-t5-small"],
)
def test_hub_tokenizers(engine, spec):
    assert not differences(engine, real(spec).read().json, all_texts())


def test_silbe(engine):
    assert not differences(engine, silbe(16384).read().json, all_texts())


@pytest.mark.parametrize("name", ["qwen3", "llama3_2", "gemma3", "gptoss", "deepseek_v3"])
def test_large_baselines(engine, name):
    assert not differences(engine, large_baseline(name).read_text(encoding="utf-8"), all_texts())


@pytest.mark.parametrize("options", RECIPES, ids=lambda options: "-".join(map(str, options.values())))
def test_what_recipes_make(engine, options, tmp_path):
    (trained,) = tokenloupe.train(flores("kab_Latn", "dev"), tmp_path, vocab_size=900, **options).results
    assert not differences(engine, trained.tokenizer.read().json, all_texts())


def test_extended_and_pruned(engine, tmp_path):
    corpus = flores("gaz_Latn", "dev")
    made = [
        tokenloupe.extend(real("smollm2"), corpus, tmp_path / "extended", add=200),
        tokenloupe.prune(silbe(16384), corpus, tmp_path / "pruned", keep=1_000),
    ]
    for result in made:
        assert not differences(engine, result.tokenizer.read().json, all_texts() + lines(corpus)[:50])


@pytest.mark.parametrize("family", [pipelines.steps, pipelines.whole_models])
def test_every_step_and_model(engine, family):
    texts = [*tangled_texts(400), *flores_sample(1)[::12], "red\nred\n", " kite", "", "RED rEd Kite KITE"]
    found = {name: differences(engine, source, texts) for name, source in family().items()}
    assert not {name: each for name, each in found.items() if each}


def recent_characters():
    """Those on which versions of Unicode can differ: every mark, and what came after Unicode 3.2. Few ideographs."""
    every = "".join(map(chr, range(sys.maxunicode + 1)))
    assigned = regex.findall(r"[^\p{Cn}\p{Cs}\p{Co}\p{Ideographic}]", every)
    recent = [each for each in assigned if unicodedata.ucd_3_2_0.category(each) in ("Cn", "Mn", "Mc", "Me", "Cf")]
    return [*every[:0x250], *recent, *regex.findall(r"\p{Ideographic}", every)[::200]]


def test_the_browsers_version_of_unicode_changes_nothing(engine):
    characters = recent_characters()
    sources = {
        "split": pipelines.split_by(r"\p{Lu}+|\p{L}+|\p{M}+|\p{N}+|\p{P}+|\p{S}+"),
        "steps": pipelines.over_bytes(
            tokenizers.normalizers.Sequence([pipelines.normaliser_steps()[name] for name in ("NFKC", "Lowercase")]),
            tokenizers.pre_tokenizers.Sequence(list(pipelines.pre_tokenizer_steps().values())),
        ),
        "bert": pipelines.over_bytes(tokenizers.normalizers.BertNormalizer()),
    }
    texts = ["\u0301".join(characters[start : start + 20]) for start in range(0, len(characters), 20)]
    for name, source in sources.items():
        assert not differences(engine, source, texts), name


def test_sentencepiece_rules_are_exact_or_refuse_a_character_newer_than_the_library(engine):
    normaliser = json.loads(real("xlm-roberta").read().json)["normalizer"]
    source = json.dumps(json.loads(pipelines.over_bytes()) | {"normalizer": normaliser})
    characters = recent_characters()
    normalised = engine.evaluate(
        """([source, characters]) => {
          const tokenizer = new Tokenizer(JSON.parse(source));
          return JSON.stringify([...characters].map((character) => {
            try { return tokenizer.normalise(`ª${character}ª`); } catch { return null; }
          }));
        }""",
        [source, "".join(characters)],
    )
    library = tokenizers.Tokenizer.from_str(source).normalizer
    ours = dict(zip(characters, json.loads(normalised), strict=True))
    assert [each for each, got in ours.items() if got not in (None, library.normalize_str(f"ª{each}ª"))] == []
    assert {unicodedata.ucd_3_2_0.category(each) for each, got in ours.items() if got is None} <= {"Cn"}
    assert list(ours.values()).count(None) < len(characters) / 20


@pytest.mark.parametrize("pattern", pipelines.REFUSED_PATTERNS)
def test_a_pattern_that_cannot_be_translated_is_refused(engine, pattern):
    with pytest.raises(Exception, match=r"cannot reproduce the part .* of one of its patterns"):
        engine.evaluate(ENCODE, [pipelines.split_by(pattern), "[]"])


def test_added_tokens_get_the_librarys_ids_whatever_the_file_states(engine):
    definition = json.loads(pipelines.over_bytes(added=["red", "a", "kite"]))
    for token in definition["added_tokens"]:
        token["id"] += 5_000
    assert not differences(engine, json.dumps(definition), ["a red kite"])


def test_packing_changes_nothing_in_a_model(engine, write):
    unpack = """async (packed) => JSON.stringify(expanded(await inflatedJson(fromBase64(packed), "gzip")).model)"""
    for name, source in pipelines.whole_models().items():
        tokenizer = tokenloupe.load_tokenizer(write(f"{name}/tokenizer.json", source))
        unpacked = json.loads(engine.evaluate(unpack, pack(tokenizer, "").source["packed"]))
        assert unpacked == json.loads(tokenizer.read().json)["model"], name
