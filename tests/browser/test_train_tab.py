import json
import random
import re
from itertools import product

import pytest
import tokenizers
import yaml
from playwright.sync_api import expect

from ..corpora.formats.flex_exports import flex_export
from ..making.sample_corpora import bundled_text
from .actions import add_tokenizer, card, choose, downloaded_zip, open_tab, pieces, train_the_example, type_text, upload
from .page_inputs import made_up_text

SIZES = "#recipe-vocab_sizes :is(input, textarea)"
OPTIONS = "The cards' recipes, and all options"


@pytest.fixture
def tab(page_with):
    page = page_with("bytes")
    open_tab(page, "Train")
    return page


def use_corpus(tab, *paths):
    upload(tab, "#corpus-files", *paths)
    expect(tab.locator("#train-summary")).to_contain_text(paths[-1].name)


def train_and_download(tab, name):
    """The files of that result, whose tokenizer must load by itself and lose nothing."""
    tab.click("#train")
    files = downloaded_zip(tab, tab.locator("#downloads a", has_text=name))
    stock = tokenizers.Tokenizer.from_str(files["tokenizer.json"].decode())
    assert stock.decode(stock.encode("ẓ  雨\n").ids) == "ẓ  雨\n"
    return stock, json.loads(files["stats.json"]), yaml.safe_load(files["recipe.yaml"])


def test_a_sweep_is_advised_scored_and_kept_for_this_visitor_only(tab, visit, site, write):
    add_tokenizer(tab, "HuggingFaceTB/SmolLM2-135M-Instruct")
    add_tokenizer(tab, "nobody/nothing")
    upload(tab, "#train-files", write("kab_Latn.txt", made_up_text("kab_Latn", 997)))
    expect(tab.locator("#train-summary td")).to_contain_text(["kab_Latn.txt", "Kabyle"])
    expect(tab.locator(".tl-reading")).to_have_count(1)
    stock, stats, recipe = train_and_download(tab, "✓")
    name = stats["tokenizer"]
    assert len(recipe["vocab_sizes"]) == 4
    expect(tab.locator("#train-finding .tl-finding")).to_contain_text(f"Pick {stock.get_vocab_size():,}: ")
    expect(tab.locator("#train-finding .tl-cut-words").first).to_be_visible()
    expect(tab.locator("#train-details table").filter(visible=True)).to_have_count(0)
    tab.get_by_text("All figures").click()
    expect(tab.locator("#train-finding tr", has_text="✓ pick")).to_contain_text(f"{stock.get_vocab_size():,}")
    expect(tab.locator("#train-finding tr", has_text="SmolLM2")).to_be_visible()
    expect(tab.locator("#train-details")).to_contain_text("Not among the baselines. nobody/nothing")
    expect(tab.locator("#train-finding .tl-legend li")).to_contain_text(["BPE", "SmolLM2"])
    expect(tab.locator("#picker .token", has_text="my-default")).to_contain_text([name])
    expect(tab.locator("#picker .token", has_text="my-default")).to_have_count(1)

    open_tab(tab, "Split")
    type_text(tab, "deg tmurt")
    expect(card(tab, name).locator(".tl-text")).to_have_text("deg tmurt")
    shown = pieces(tab, name).evaluate_all("spans => spans.map(span => Number(span.dataset.ids))")
    assert shown == stock.encode("deg tmurt").ids
    other = visit(f"{site}/?tokenizers=bytes")
    expect(other.locator("#splits .tl-card")).to_have_count(1)
    add_tokenizer(other, name)
    expect(other.locator("#splits")).to_contain_text(f"{name} is no longer here")


def test_fair_from_upload_to_download(tab, write):
    english = write("eng.txt", made_up_text("eng_Latn", 300))
    use_corpus(tab, english)
    expect(tab.locator("#parallel-chooser")).to_be_hidden()
    tab.get_by_label("Fair between languages").check()
    expect(tab.locator("#parallel-chooser")).to_be_visible()
    expect(tab.locator("#parallel-corpus")).to_be_hidden()
    tab.fill(SIZES, "500,750")
    tab.click("#train")
    expect(tab.locator("#train-status")).to_contain_text("only English. Bring a file or a column for each")

    use_corpus(tab, english, write("tam.txt", made_up_text("tam_Taml", 100)))
    guide = [write(f"guide/{code}.txt", bundled_text(code) * 3) for code in ("eng_Latn", "tam_Taml")]
    upload(tab, "#parallel-files", *guide)
    expect(tab.locator("#parallel-chooser input")).to_have_value("eng_Latn.txt and tam_Taml.txt")
    _, stats, _ = train_and_download(tab, "my-fair-750")
    assert stats["fairness"]["gini"] < stats["fairness"]["plain_bpe"]["gini"]
    expect(tab.locator("#train-finding")).to_contain_text("Beside plain BPE of the same size, Tamil costs")
    tab.get_by_text("All figures").click()
    expect(tab.get_by_role("group", name="Premiums at every size")).to_contain_text("Gini")
    tab.reload()
    expect(tab.locator("#parallel-chooser input")).to_have_value("eng_Latn.txt and tam_Taml.txt")
    expect(tab.locator("#train-status")).to_have_text("Made from eng.txt and tam.txt.")


def test_morphemes_and_then_phrases_from_upload_to_download(tab, write):
    cut_words = ["".join(parts) for parts in product("bdgk", "aio", "lmrn", ["|es", "|uw", "|ot"])]
    use_corpus(tab, write("made-up.txt", "".join(f"we saw a {word.replace('|', '')}\n" for word in cut_words)))
    tab.fill(SIZES, "300")
    tab.get_by_label("Follows morphemes").check()
    tab.click("#train")
    expect(tab.locator("#train-refusal")).to_contain_text("bring some words cut into their parts as “Words cut")
    upload(tab, "#train-gold-file", write("gold.txt", "\n".join(cut_words)))
    expect(tab.locator("#train-gold textarea")).to_have_value("\n".join(cut_words))
    upload(tab, "#train-gold-file", write("long.txt", "\n".join(cut_words * 250)))
    expect(tab.locator("#train-gold textarea")).to_have_value(re.compile("all of it is used: long.txt"))
    _, stats, _ = train_and_download(tab, "my-morphemes-300")
    assert stats["morphemes"]["words_scored"] == len(cut_words)  # Cross-validation scores each once.
    expect(tab.locator("#train-details")).to_contain_text("Cut words learned from")

    tab.get_by_label("Fewest tokens").check()
    expect(tab.locator("#train-gold")).to_be_hidden()
    expect(tab.locator("#train-status")).to_contain_text("with other settings")
    stock, _, _ = train_and_download(tab, "my-phrases-300")
    assert len(stock.encode("we saw a").ids) == 1
    expect(tab.locator("#train-details")).to_contain_text("is not among the baselines: my-morphemes-300.")
    tab.get_by_role("button", name="Your files and tokenizers").click()
    earlier = tab.locator("#belongings li", has_text="my-morphemes-300").get_by_role("link", name="Download")
    assert json.loads(downloaded_zip(tab, earlier)["stats.json"]) == stats

    open_tab(tab, "Linguist's bench")
    expect(tab.locator("#gold-sources")).to_contain_text("made-up.txt has no morpheme tier, so an example is scored")
    tab.fill("#gold textarea", "bal|es\ndim|uw\nother|s")
    warning = "my-morphemes-300 learned from 2 of these 3 words, which flatters"
    expect(tab.locator("#morphemes .tl-finding")).to_contain_text(warning)
    expect(tab.locator("#gold-sources")).not_to_contain_text("example")


def test_no_result_outlives_its_corpus_and_mistakes_lose_nothing(tab, write, unfinished):
    train_the_example(tab)
    expect(tab.locator("#downloads a")).to_have_count(1)
    letters = random.Random(0).choices("abcdefghijklmnopqrstuvwxyz   \n", k=4_000_000)
    use_corpus(tab, write("big.txt", "".join(letters)))
    expect(tab.locator("#train-finding")).to_have_text("")
    refusals = {"100": "The minimum is 257", "300000": "the limit is 262,144", "big": "not a vocabulary size"}
    for size, refusal in refusals.items():
        tab.fill(SIZES, size)
        tab.click("#train")
        expect(tab.locator("#train-refusal")).to_contain_text(refusal)
    tab.fill(SIZES, "200000")
    with unfinished("training"):
        tab.click("#train")
        tab.locator("#train-status").get_by_role("button", name="Cancel").click()
        expect(tab.locator("#train-status")).to_contain_text("Training was cancelled")
    expect(tab.locator("#train-finding")).to_have_text("")
    expect(tab.locator(SIZES)).to_have_value("200000")


def test_a_second_training_that_is_cancelled_leaves_the_first_ones_result(tab, write, unfinished):
    letters = random.Random(0).choices("abcdefghijklmnopqrstuvwxyz   \n", k=200_000)
    use_corpus(tab, write("letters.txt", "".join(letters)))
    tab.fill(SIZES, "300 400")
    tab.click("#train")
    expect(tab.locator("#downloads a")).to_have_count(2)
    advice, scores = (tab.locator(area).text_content() for area in ("#train-finding", "#train-details"))
    tab.fill(SIZES, "5000 10000 20000")
    status = tab.locator("#train-status")
    with unfinished("training"):
        tab.click("#train")
        status.get_by_role("button", name="Cancel").click()
        expect(status).to_contain_text(re.compile("was cancelled.*earlier result.*other settings"))
    expect(tab.locator("#train-finding")).to_have_text(advice)
    expect(tab.locator("#train-details")).to_have_text(scores)
    expect(tab.locator("#train-finding .tl-plot svg").first).to_be_visible()


def test_a_fieldwork_file_gives_its_language_and_morphemes_and_its_translations_only_when_chosen(tab, write):
    words = ["".join(parts) for parts in product("bdgk", "aio", "lmn", ["|ler", "|den"])]
    phrases = [(" ".join(words[start : start + 3]), "the house by the river") for start in range(0, len(words), 3)]
    use_corpus(tab, write("tale.flextext", flex_export(phrases)))
    texts = tab.locator("#train-summary tbody tr")
    expect(texts).to_contain_text(["Turkish"])
    expect(texts).to_have_count(1)
    tab.fill(SIZES, "290")
    tab.get_by_label("Follows morphemes").check()
    stock, stats, _ = train_and_download(tab, "my-morphemes-290")
    assert stats["morphemes"]["words_scored"] == len(words)
    assert len(stock.encode("house").ids) == len("house")
    expect(tab.locator("#train-finding")).to_contain_text("To learn from both, open")

    def follow_the_note():
        note = tab.locator("#train-summary").text_content()
        assert "--column" not in note
        fold, label = re.search("open “(.+?)”, and tick “(.+?)”", note).groups()
        tab.get_by_role("button", name=fold).click()
        tab.get_by_label(label).filter(visible=True).check()

    follow_the_note()
    expect(texts).to_have_count(2)
    tab.fill(SIZES, "300")
    stock, _, _ = train_and_download(tab, "300")
    assert len(stock.encode(" the").ids) == 1

    tab.get_by_label("Adapt a model's tokenizer").check()
    expect(texts).to_have_count(1)
    follow_the_note()
    expect(texts).to_have_count(2)


def test_a_result_that_failed_a_check_is_shown_but_not_offered(tab, write):
    use_corpus(tab, write("kab_Latn.txt", bundled_text("kab_Latn")))
    tab.get_by_role("button", name=OPTIONS).click()
    choose(tab, "#recipe", "kabyle")
    expect(tab.get_by_label("Name", exact=True)).to_have_value("kabyle")
    tab.get_by_role("button", name="Score on a test file of your own").click()
    upload(tab, "#test-files", write("rain.txt", "雨 雨"))  # This recipe has no token for it.
    expect(tab.locator("#test-chooser input")).to_have_value("rain.txt")
    tab.fill(SIZES, "300 400")
    tab.click("#train")
    expect(tab.locator("#train-status")).to_contain_text("Not kept, since a check failed: my-kabyle-300, my-kabyle-400")
    expect(tab.locator("#train-details")).to_contain_text("These characters are lost: 雨")
    expect(tab.locator("#train-finding")).not_to_contain_text("Pick")
    expect(tab.locator("#downloads a")).to_have_count(0)
    expect(tab.locator("#picker")).not_to_contain_text("my-kabyle")
    tab.get_by_role("button", name="Your files and tokenizers").click()
    expect(tab.locator("#belongings li b")).to_have_text(["kab_Latn.txt", "rain.txt"])


def test_recipes_fill_the_form_and_digraphs_are_offered(tab, write):
    tab.get_by_role("button", name=OPTIONS).click()
    choose(tab, "#recipe", "kabyle")
    expect(tab.locator(SIZES)).to_have_value("48000")
    expect(tab.get_by_role("checkbox", name="Lowercase")).to_be_checked()
    tab.fill(SIZES, "700")
    choose(tab, "#recipe", "oromo")
    expect(tab.get_by_role("checkbox", name="Lowercase")).not_to_be_checked()
    expect(tab.locator(SIZES)).to_have_value("700")

    use_corpus(tab, write("hun.txt", bundled_text("hun_Latn")))
    tab.get_by_label("Minimum frequency").fill("-1")
    tab.click("#train")
    expect(tab.locator("#train-refusal")).to_have_text("“Minimum frequency” must be 0 or more. For example: 2")
    uploaded = {"name": "mine", "method": "phrases", "vocab_sizes": [650], "special_tokens": ["<a b>"]}
    upload(tab, "#recipe-file", write("recipe.yaml", yaml.safe_dump(uploaded)))
    expect(tab.get_by_label("Fewest tokens")).to_be_checked()
    tab.get_by_role("button", name="Never cut them").click()
    expect(tab.locator("#train-summary")).to_contain_text("will never be cut")
    _, stats, recipe = train_and_download(tab, "my-mine-650")
    assert uploaded.items() <= recipe.items()
    assert "dzs" in recipe["digraphs"]
    assert [check["passed"] for check in stats["checks"]] == [True] * 6
