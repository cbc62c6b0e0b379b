import pytest

from tokenloupe import TokenloupeError, load_tokenizer, split
from tokenloupe.errors import HubError
from tokenloupe.tokenizer.catalog import FOLDER, Catalog, validated_entries

from ..support import silbe_files
from .tokenizer_inputs import BYTES_JSON, TINY_REPOSITORY


def test_the_catalog_has_each_documented_tokenizer_with_its_facts():
    catalog = Catalog()
    documented = [entry for entry in catalog.values() if entry.group == "documented"]
    silbe_names = {"silbe-4096", "silbe-8192", "silbe-16384", "silbe-32768"}
    assert {entry.name for entry in documented} == {"cijov-lang", "kabyle-v2", "oromo-bbpe"} | silbe_names
    for entry in documented:
        assert entry.languages and entry.licence and entry.examples and entry.claims, entry.name
        for claim in entry.claims:
            assert set(claim.reported) <= set(catalog)


def test_silbe_cuts_its_compound_through_the_hub(hub):
    repo = hub.add("aamirabbas858/silbe-tokenizers", silbe_files())
    tokenizer = load_tokenizer("silbe-16384")
    pieces = [segment.text for segment in split(tokenizer, "Donaudampfschifffahrtsgesellschaft").segments]
    assert pieces == ["Donau", "dampf", "schiff", "fahrts", "gesellschaft"]
    assert tokenizer.origin.revision == repo.commit
    assert tokenizer.origin.licence == "Apache-2.0"


@pytest.mark.parametrize(
    ("name", "repo"),
    [
        ("cijov-lang", "cijov/cijov-lang-tokenizer"),
        ("kabyle-v2", "boffire/Kabyle-BPE-Tokenizer-v2"),
        ("oromo-bbpe", "NaolBM/Oromo-BBPE"),
    ],
)
def test_a_documented_name_loads_its_own_repository_or_nothing(hub, name, repo):
    with pytest.raises(HubError, match=repo):
        load_tokenizer(name)
    hub.add(repo, TINY_REPOSITORY)
    assert load_tokenizer(name).origin.url == f"https://huggingface.co/{repo}"


def test_openais_names_lead_to_the_encoding_that_tiktoken_has_for_them():
    from tiktoken.model import encoding_name_for_model

    catalog = Catalog()
    for name in ("o200k_base", "cl100k_base", "p50k_base"):
        short_name, *models = catalog[name].aliases
        assert catalog.find(short_name).name == name
        assert {encoding_name_for_model(model) for model in models} == {name}
        assert not catalog[name].default


def test_an_alias_loads_its_entry_unless_a_host_has_taken_the_name(hub, write, monkeypatch):
    hub.add("Xenova/gpt-4o", TINY_REPOSITORY)
    assert load_tokenizer("GPT-4o").origin.url == "https://huggingface.co/Xenova/gpt-4o"
    path = write(
        "c/mine.yaml", "tokenizers: [{name: gpt-4o, label: A, hub: a/b}, {name: p50k_base, label: B, hub: c/d}]"
    )
    catalog = Catalog(path.parent)
    assert catalog.find("gpt-4o").hub == "a/b"
    assert catalog.find("p50k_base").hub == "c/d"


def test_a_host_catalog_may_name_local_files(write, monkeypatch):
    write("extra/files/mine.json", BYTES_JSON)
    path = write("extra/mine.yaml", "version: 1\ntokenizers:\n  - {name: mine, label: Mine, file: files/mine.json}\n")
    monkeypatch.setenv("TOKENLOUPE_CATALOG", str(path.parent))
    assert load_tokenizer("mine").encode("é") == [0xC3, 0xA9]


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("{name: kabyle-v2, label: K, file: x.json}", "already in the catalog"),
        ("{name: x, label: X}", "exactly one of"),
        ("{name: x, label: X, hub: a/b, licnese: MIT}", "licnese"),
        ("{name: My Own, label: X, hub: a/b}", "`name` must be small letters"),
        ("{name: x, label: X, hub: a/b, examples: [{title: T, txet: a}]}", "text` is missing"),
        ("{name: x, label: X, hub: a/b, examples: [{title: T, text: a, by: me}]}", "by` is no option"),
        ("x", "must be pairs"),
        ("{name: x", "not valid YAML"),
        ("name: x\n\tlabel: X", "not valid YAML at line 3"),
    ],
)
def test_a_faulty_catalog_is_refused_by_name(write, entry, said):
    path = write("bad.yaml", f"tokenizers:\n  - {entry}\n")
    with pytest.raises(TokenloupeError, match=f"bad.yaml.*{said}"):
        Catalog(path.parent)


@pytest.mark.parametrize("name", ["mine.yml", "MINE.YAML"])
def test_a_catalog_file_is_found_however_its_ending_is_spelt(write, name):
    path = write(name, "tokenizers:\n  - {name: x, label: X, hub: a/b}\n")
    assert Catalog(path.parent)["x"].hub == "a/b"


def test_a_catalog_name_wins_over_a_folder_of_that_name(cli, write, tmp_path, monkeypatch):
    write("gpt2/notes.txt", "")
    monkeypatch.chdir(tmp_path)
    assert cli("link", "-t", "gpt2", "azul", "--base", "http://127.0.0.1/").startswith("http")


def test_our_own_files_pass_the_validation_that_a_hosts_get():
    validated = [entry for path in FOLDER.glob("*.yaml") for entry in validated_entries(path)]
    assert {entry.name: entry for entry in validated} == dict(Catalog())
