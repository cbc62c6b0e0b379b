import json
import shutil

import pytest
import sentencepiece
from hypothesis import given
from hypothesis import strategies as st
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from tokenloupe import TokenloupeError, load_corpus, load_tokenizer, split

from ...support import bundled_sample, flores_sample, real
from ..tokenizer_inputs import AWKWARD, auto_ids, hub_file, ids

XLM_ROBERTA_MODEL = ("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model")
TRAINING_OPTIONS = [
    {"model_type": "bpe"},
    {"model_type": "unigram", "user_defined_symbols": ["<sep>"], "byte_fallback": True},
    {"model_type": "bpe", "add_dummy_prefix": False, "user_defined_symbols": ["<sep>"]},
    {
        "model_type": "bpe",
        "byte_fallback": True,
        "normalization_rule_name": "identity",
        "remove_extra_whitespaces": False,
    },
]


@pytest.mark.slow
def test_xlm_robertas_model_file_says_which_file_was_read():
    tokenizer = real(":".join(XLM_ROBERTA_MODEL))
    assert tokenizer.encode("red kite") == [4841, 94896]
    assert "sentencepiece.bpe.model" in tokenizer.origin.note


@pytest.mark.slow
def test_on_flores_xlm_robertas_model_file_parts_from_sentencepiece_only_as_its_tokenizer_json_does():
    """`tokenizers` parts from SentencePiece on rare lines: see docs/tokenizers.md."""
    tokenizer = real(":".join(XLM_ROBERTA_MODEL))
    reference = sentencepiece.SentencePieceProcessor(model_file=str(hub_file(*XLM_ROBERTA_MODEL)))
    differing = 0
    for text in [*flores_sample(30), *AWKWARD]:
        ours = tokenizer.encode(text)
        if ours != reference.encode(text):
            differing += 1
            # The Hub's ids are one higher, and its unknown token is 3.
            renumbered = [id_ + 1 if id_ else 3 for id_ in ours]
            assert renumbered == real("xlm-roberta-base").encode(text)
    assert differing <= 3


@pytest.fixture(scope="module", params=TRAINING_OPTIONS)
def model_path(request, tmp_path_factory):
    corpus = load_corpus()
    articles = []
    for code in ("eng_Latn", "fra_Latn", "deu_Latn", "kab_Latn", "hin_Deva", "tha_Thai"):
        articles += corpus.units(code)
    prefix = tmp_path_factory.mktemp("sentencepiece") / "m"
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(articles), model_prefix=str(prefix), vocab_size=2000, minloglevel=2, **request.param
    )
    return f"{prefix}.model"


@pytest.fixture(scope="module")
def trained(model_path):
    return load_tokenizer(model_path)


def test_sentencepiece_models_give_the_librarys_ids(trained, model_path):
    reference = sentencepiece.SentencePieceProcessor(model_file=model_path)
    texts = [*bundled_sample(2), *AWKWARD]
    assert ids(trained, texts) == reference.encode(texts)


@given(text=st.text(" \n\x01\u0301\u200bﬁa雨▁", max_size=8))
def test_sentencepiece_models_split_any_text(trained, text):
    assert "".join(segment.text for segment in split(trained, text).segments) == text


def small_model(path, language="eng_Latn", **options):
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(load_corpus().units(language)),
            model_writer=file,
            vocab_size=300,
            hard_vocab_limit=False,
            minloglevel=2,
            **options,
        )
    return sentencepiece.SentencePieceProcessor(model_file=str(path))


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
def test_user_defined_symbols_are_not_normalised(tmp_path, model_type):
    path = tmp_path / "m.model"
    symbols = ["<NAME>", "<NAME_2>", "\t", "①", "<sep>"]
    reference = small_model(
        path, model_type=model_type, normalization_rule_name="nmt_nfkc_cf", user_defined_symbols=symbols
    )
    tokenizer = load_tokenizer(path)
    texts = ["The <NAME>", "<NAME_2><NAME>, ALL", "<NAME <name> NAME>", "a\tb ① ② <SEP>"]
    assert ids(tokenizer, texts) == reference.encode(texts)
    assert "<NAME>" in [segment.text for segment in split(tokenizer, "the <NAME>").segments]


def test_tied_scores_get_a_warning(tmp_path):
    path = tmp_path / "m.model"
    small_model(path, model_type="bpe")
    assert "tied" not in load_tokenizer(path).origin.note
    proto = ModelProto.FromString(path.read_bytes())
    proto.pieces[4].score = proto.pieces[3].score
    path.write_bytes(proto.SerializeToString())
    assert f"tied scores, such as “{proto.pieces[3].piece}”" in load_tokenizer(path).origin.note


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"model_type": "char"}, "character model"),
        ({"model_type": "word"}, "word model"),
        ({"treat_whitespace_as_suffix": True}, "treat_whitespace_as_suffix"),
    ],
)
def test_other_types_of_model_are_refused_by_name(tmp_path, options, said):
    small_model(tmp_path / "m.model", **options)
    with pytest.raises(TokenloupeError, match=said):
        load_tokenizer(tmp_path / "m.model")


def test_a_model_with_a_version_after_its_name_is_found(tmp_path):
    reference = small_model(tmp_path / "m" / "tokenizer.model.v3", model_type="bpe")
    assert load_tokenizer(tmp_path / "m").encode("The sun") == reference.encode("The sun")


def write_joint_vocabulary(write, tokenizer_class, *models, without=()):
    pieces = set()
    for model in models:
        pieces.update(model.id_to_piece(list(range(3, len(model)))))
    tokens = ["</s>", "<unk>", "<s>", ">>fra<<", *sorted(pieces - set(without)), "<pad>"]
    write("m/tokenizer_config.json", json.dumps({"tokenizer_class": tokenizer_class}))
    return write("m/vocab.json", json.dumps({token: id_ for id_, token in enumerate(tokens)}))


@pytest.mark.filterwarnings("ignore:Recommended")
def test_opus_mts_vocabulary_gives_the_ids(write, tmp_path):
    folder = tmp_path / "m"
    source = small_model(folder / "source.spm")
    target = small_model(folder / "target.spm", "fra_Latn")
    vocabulary = write_joint_vocabulary(write, "MarianTokenizer", source, target)
    texts = [*load_corpus().units("eng_Latn"), ">>fra<< The sun", "the café 雨傘"]
    expected = auto_ids(folder, texts)
    assert ids(load_tokenizer(folder), texts) == expected
    assert ids(load_tokenizer(vocabulary), texts) == expected
    assert split(load_tokenizer(folder), "", bos_eos=True).ids == (0,)
    numbers = json.loads(vocabulary.read_text())
    in_french = [numbers[piece] for piece in target.encode("Le droit", out_type=str)]
    assert load_tokenizer(folder / "target.spm").encode("Le droit") == in_french

    write_joint_vocabulary(write, "MarianTokenizer", source, target, without=["▁the"])
    assert "no id for 1 of the pieces, such as “▁the”" in load_tokenizer(folder).origin.note


def test_m2m100s_vocabulary_gives_the_ids_also_to_its_loaded_tokenizer(write, tmp_path):
    from transformers import AutoTokenizer

    folder = tmp_path / "m"
    model = small_model(folder / "sentencepiece.bpe.model", model_type="bpe")
    write_joint_vocabulary(write, "M2M100Tokenizer", model)
    texts = load_corpus().units("eng_Latn")
    expected = auto_ids(folder, texts)
    assert ids(load_tokenizer(folder), texts) == expected
    loaded = AutoTokenizer.from_pretrained(folder)
    shutil.rmtree(folder)
    assert ids(load_tokenizer(loaded), texts) == expected
