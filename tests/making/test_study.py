"""Several recipes in one run, named domains, and the one table and figure that they give."""

import json
import shutil
from xml.etree import ElementTree

import pytest
import tokenizers

from tokenloupe import Recipe, extend, load_tokenizer, prune, train
from tokenloupe.corpora.loading import Inputs
from tokenloupe.errors import OptionError
from tokenloupe.making.partition import partition, read_corpus
from tokenloupe.making.rebuilding import rebuild
from tokenloupe.making.saved_split import write_split
from tokenloupe.making.study import Entry, Score, Study, study_of, study_table, trade_plot
from tokenloupe.output.html import to_html
from tokenloupe.output.stored import from_stored, to_stored
from tokenloupe.sharing.report import folders_to_report

from .sample_corpora import bundled_text

RECIPES = ["default", "phrases", "unigram"]


def lines_of(path):
    return path.read_text(encoding="utf-8").splitlines()


def stock(folder):
    return tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """Oromo to learn from, and two domains of other Oromo. The news repeats the corpus's first line."""
    folder = tmp_path_factory.mktemp("study")
    lines = [line.strip() + "." for line in bundled_text("gaz_Latn").replace("\n", " ").split(".") if len(line) > 30]
    parts = {"corpus": lines[:-16], "news": [*lines[-16:-8], lines[0]], "law": lines[-8:]}
    for name, part in parts.items():
        (folder / "texts" / name).mkdir(parents=True)
        (folder / "texts" / name / "gaz_Latn.txt").write_text("\n".join(part) + "\n", encoding="utf-8")
    return folder


def domains(place):
    return {name: place / "texts" / name / "gaz_Latn.txt" for name in ("news", "law")}


@pytest.fixture(scope="module")
def study(place):
    return train(
        place / "texts/corpus/gaz_Latn.txt",
        place / "out",
        recipe=RECIPES,
        vocab_size=[280, 400],
        test=domains(place),
        baselines=[load_tokenizer("bytes")],
        save_split=place / "split",
    )


@pytest.mark.slow
def test_each_recipe_has_its_folder_and_goes_without_a_size_that_it_cannot_reach(study, place):
    folders = [result.folder.relative_to(place / "out").as_posix() for result in study.results]
    assert folders == ["default/280", "default/400", "phrases/280", "phrases/400", "unigram/400"]
    assert [result.stats["recipe"] for result in study.results] == [folder.split("/")[0] for folder in folders]
    assert [result.tokenizer.name for result in study.results][::2] == [
        "my-bpe-280",
        "my-phrases-280",
        "my-unigram-400",
    ]
    assert any(note.startswith("Unigram: It was not trained at 280") for note in study.notes)
    assert study.featured.folder == place / "out" / study.recommended.recipe / str(study.recommended.size)
    assert all(result.passed for result in study.results)


@pytest.mark.slow
def test_the_split_has_three_parts_that_share_no_line(study, place):
    names = ["train", "held-out", "test/news", "test/law"]
    training, held_out, news, law = (lines_of(place / "split" / name / "gaz_Latn.txt") for name in names)
    corpus = lines_of(place / "texts/corpus/gaz_Latn.txt")
    assert (news, law) == tuple(map(lines_of, domains(place).values()))
    assert sorted(training + held_out) == sorted(corpus[1:])
    assert len(held_out) == len(corpus[1:]) // 10
    assert study.corpus[0].dropped_in_test == 1
    again = train(place / "split/train", place / "again", vocab_size=400, holdout=0)
    assert stock(again.results[0].folder).to_str() == stock(place / "out/default/400").to_str()


@pytest.mark.slow
def test_the_table_and_figure_hold_what_the_stock_library_counts_on_each_domain(study, place):
    table, plot = study_table(study_of(study)), trade_plot(study_of(study))
    assert table.spans == [("", 2), ("held-out", 3), ("news", 3), ("law", 3)]
    assert table.columns[:5] == ["Tokenizer", "Size", "Chars/token", "Bits/char", "Loss"]
    assert [row[1] for row in table.rows] == [280, 400, 280, 400, 400, 256]
    for number, part in enumerate(["held-out", "test/news", "test/law"]):
        lines = lines_of(place / "split" / part / "gaz_Latn.txt")
        series = plot.panels[number].series
        assert [(each.name, each.is_line) for each in series][2:] == [("Unigram", True), ("UTF-8 bytes", False)]
        points = [point for each in series for point in each.points]
        for result, row, point in zip(study.results, table.rows, points, strict=False):
            tokens = sum(len(encoding.ids) for encoding in stock(result.folder).encode_batch(lines))
            characters = sum(map(len, lines))
            assert row[2 + 3 * number : 5 + 3 * number] == [f"{characters / tokens:.2f}", f"{point.y:.3f}", "0%"]
            assert point.x == pytest.approx(100 * tokens / characters)
    ElementTree.parse(study.featured.folder / "study.svg")
    assert "(study.svg)" in (study.featured.folder / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_choice_rests_on_held_out_text_alone(study, place):
    held_out = lines_of(place / "split/held-out/gaz_Latn.txt")
    for result in study.results:
        assert result.trial.held_out_tokens == sum(len(result.tokenizer.encode(line)) for line in held_out)
        assert result.trial.bits.characters == sum(map(len, held_out))


@pytest.mark.slow
def test_a_study_rebuilds_and_no_folder_holds_its_text(study, place):
    rebuilding = rebuild(place / "out", place / "texts", place / "rebuilt")
    assert [result.folder.parent.name for result in rebuilding.results] == [made.recipe.name for made in study.results]
    assert [result.different for result in rebuilding.results[:4]] == [[]] * 4
    written = "".join(path.read_text(encoding="utf-8") for path in place.glob("out/*/*/*") if path.suffix != ".zip")
    assert [line for path in place.glob("texts/*/*") for line in lines_of(path) if line[:30] in written] == []


@pytest.mark.slow
def test_a_report_on_a_study_shows_it_once(study, place, cli):
    printed = cli("report", "-t", place / "out", "--languages", "gaz_Latn", "--out", place / "report.html")
    assert [name for name in ("my-bpe-", "my-phrases-", "my-unigram-") if name not in printed] == []
    html = (place / "report.html").read_text(encoding="utf-8")
    assert html.count(to_html(study_table(study_of(study)), trade_plot(study_of(study)))) == 1


@pytest.mark.slow
def test_a_report_on_a_folder_shows_the_latest_run_into_it(study, place, tmp_path):
    out = shutil.copytree(place / "out", tmp_path / "out")
    for size in (270, 290):
        train(place / "texts/corpus/gaz_Latn.txt", out, vocab_size=size, baselines=[])
        assert folders_to_report(out) == [out / str(size)]
    for stats in out.glob("*/*/stats.json"):
        stats.touch()
    assert {folder.parent.name for folder in folders_to_report(out)} == set(RECIPES)


@pytest.mark.slow
def test_the_unigram_recipe_gives_any_text_back(study):
    unigram = stock(study.results[-1].folder)
    assert json.loads(unigram.to_str())["model"]["type"] == "Unigram"
    for text in ["  Akkam  jirta?\t", "ሰላም 雨 🫖 ﬁ e\u0301\n", "<0x41>"]:
        assert unigram.decode(unigram.encode(text).ids) == text


@pytest.mark.slow
def test_the_command_names_recipes_domains_and_baselines(cli, place, write, tmp_path):
    odd = write("lang=om/a=b.txt", "Akkam jirta?\n")
    own = write("digits.yaml", "version: 2\nsingle_digits: true\n")
    command = ["train", place / "texts/corpus", "--recipe", "default", "--recipe", own, "--set", "vocab_sizes=300"]
    command += ["--test", f"chat={odd}", "--test", odd, "--baseline", "Raw bytes=bytes", "--out", tmp_path / "out"]
    printed = cli.json(*command)
    assert [result["recipe"] for result in printed["results"]] == ["default", "digits"]
    assert printed["recommended"]["recipe"] in ("default", "digits")
    study = printed["results"][0]["study"]
    assert list(study["texts"]) == ["held-out", "chat", "a=b.txt"]
    assert [entry["method"] for entry in study["entries"]] == ["BPE", "BPE (digits)", "Raw bytes"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--recipe", "default", "--recipe", "seeded.yaml"], "`seed` is 0 in default and 7 in seeded"),
        (["--recipe", "default", "--recipe", "phrases", "--set", "name=x"], "Two recipes are called “x”"),
        (["--recipe", "default", "--recipe", "above.yaml"], "“../above” cannot"),
        (["--recipe", "default", "--recipe", "unigram", "--set", "digraphs=ch"], "The recipe unigram cannot be"),
        (["--recipe", "default", "--recipe", "unigram", "--vocab-size", "258"], "The recipe unigram cannot be"),
        (["--recipe", "default", "--recipe", "fair", "--test", "a=code.txt"], "only fair would read code.txt as code"),
        (["--test", "Held-out=om.txt"], "Give the test another name"),
        (["--test", "a=om.txt", "--test", "A=om.txt"], "differ only in case"),
        (["--test", "..=om.txt"], "cannot name a domain"),
        (["--test", "news="], "needs a name before its ="),
        (["--save-split", "out/text"], "may be published"),
        (["--save-split", "earlier/text"], "may be published"),
        (["--save-split", ".", "--test", "test/om.txt"], "would replace om.txt"),
    ],
)
def test_what_cannot_work_is_refused_and_writes_nothing(cli, write, tmp_path, monkeypatch, arguments, message):
    for name in ("om.txt", "test/om.txt", "earlier/tokenizer.json"):
        write(name, "Akkam jirta?\nNagaa dha.\n")
    write("code.txt", "def f(x):\n    return [x]\n" * 9)
    write("seeded.yaml", "version: 2\nseed: 7\n")
    write("above.yaml", "version: 2\nname: ../above\n")
    monkeypatch.chdir(tmp_path)
    assert message in cli.error("train", "om.txt", "--out", "out", "--baseline", "bytes", *arguments)
    assert not (tmp_path / "out").exists()


def test_saving_a_split_again_keeps_a_copy_only_of_what_differs(kabyle, tmp_path):
    def save(seed):
        recipe = Recipe(seed=seed)
        write_split(partition(read_corpus(Inputs([kabyle]), recipe).texts, [], recipe), tmp_path / "split")
        return sorted(path.name for path in (tmp_path / "split").iterdir())

    assert save(0) == save(0) == ["held-out", "train"]
    first = lines_of(tmp_path / "split/held-out/kab_Latn.txt")
    assert save(1) == ["held-out", "replaced", "train"]
    assert lines_of(tmp_path / "split/replaced/held-out/kab_Latn.txt") == first


def test_a_study_needs_a_recipe(kabyle, tmp_path):
    with pytest.raises(OptionError, match="at least one recipe"):
        train(kabyle, tmp_path / "out", recipe=[])


def test_many_languages_share_their_domains_columns_and_are_never_pooled():
    scores = {f"news/{number}": Score(2 + number / 10, 0, bits_per_character=3 - number / 10) for number in range(7)}
    scores["law"] = Score(1.5, 0.25, trained_on=True)
    study = Study((Entry("mine", "BPE", 300, scores),), {code: code for code in scores}, "", domains=("news", "law"))
    table = study_table(study)
    assert table.spans == [("", 2), ("news, 7 languages", 3), ("law", 3)]
    assert table.rows == [["BPE", 300, "2.00–2.60", "2.400–3.000", "0%", "1.50‡", None, "25%"]]
    assert len(study_table(study, in_full=True).columns) == 2 + 3 * 8


def test_a_figure_is_stored_whole_and_its_names_stay_text():
    entries = [Entry("", "<b>", size, {"a": Score(size / 100, 0, bits_per_character=2.5)}) for size in (200, 400)]
    plot = trade_plot(Study(tuple(entries), {"a": "<i>"}, "held-out text"))
    html = to_html(*from_stored(json.loads(json.dumps(to_stored([plot])))))
    assert html == to_html(plot)
    assert [text for text in ("&lt;b&gt; 200: 50.0, 2.500", "&lt;b&gt; 400: 25.0, 2.500") if text not in html] == []
    assert "<b>" not in html
    assert "<i>" not in html


@pytest.mark.slow
@pytest.mark.parametrize(("adapt", "option"), [(extend, {"add": 5}), (prune, {"keep": 350})])
def test_adapting_saves_its_split_too(study, place, tmp_path, adapt, option):
    corpus = place / "texts/corpus/gaz_Latn.txt"
    adapt(study.results[1].tokenizer, corpus, tmp_path / "out", save_split=tmp_path / "split", **option)
    saved = [lines_of(tmp_path / "split" / part / "gaz_Latn.txt") for part in ("train", "held-out")]
    assert {*saved[0], *saved[1]} == set(lines_of(corpus))
