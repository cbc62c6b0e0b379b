import json

from playwright.sync_api import expect

from tokenloupe.tokenizer.formats.recognition import FORMATS
from tokenloupe.tokenizer.loading import bytes_definition

from ..support import HOSTILE
from ..tokenizer.gguf_files import small_gguf
from .actions import add_tokenizer, assert_harmless, card, choose, downloaded_zip, fill, holding, open_tab, upload
from .page_inputs import small_silbe_tokens, write_llama_gguf


def open_inspector(page, first_label):
    open_tab(page, "Inspect")
    expect(page.locator("#overview h2")).to_have_text(first_label)


def open_section(page, name):
    page.locator("#inspect-section").get_by_label(name).check()


def assert_marked_as_old(page):
    for result in ("#overview", "#inspection"):
        expect(page.locator(result)).to_have_css("opacity", "0.3")


def test_each_section_of_the_inspector(page_with):
    page = page_with("silbe-16384", "gpt2", "smollm2", "bytes", "mbert")
    open_inspector(page, "Silbe-16384")
    fill(page, "#word", "Menschenrechtsschutz")
    last_step = page.locator("#inspection tr").last
    expect(last_step.locator(".tl-chip")).to_have_text(small_silbe_tokens("Menschenrechtsschutz", space="␣"))

    expect(page.locator("#inspected input")).to_have_value("Silbe-16384")
    fill(page, "#word", "بيت")
    first_chips = page.locator("#inspection tr").first.locator(".tl-chip")
    expect(first_chips).to_have_count(7)
    lefts = [chip.bounding_box()["x"] for chip in first_chips.all()]
    assert lefts == sorted(lefts, reverse=True)

    with holding(page, lambda inputs: "inspect" in inputs and "smollm2" in inputs):
        choose(page, "#inspected", "SmolLM2")
    assert_marked_as_old(page)
    page.unroute_all()
    expect(page.locator("#overview")).to_contain_text("silently dropped")
    open_section(page, "Chat")
    expect(page.locator("#inspection")).to_contain_text("The template itself costs")
    expect(page.locator("#inspection .tl-text .special").first).to_have_text("<|im_start|>")
    choose(page, "#inspected", "gpt2")
    expect(page.locator("#inspection")).to_contain_text("gpt2 has no chat template")

    open_section(page, "Ids to text")
    fill(page, "#ids", "[15496, 995]")
    expect(page.locator("#inspection")).to_have_text("Hello world")

    open_section(page, "Vocabulary")
    fill(page, "#query", "café ")
    expect(page.locator("#inspection td").nth(1)).to_have_text("␣café")
    expect(page.locator("#overlap")).to_have_text("")
    choose(page, "#other", "UTF-8 bytes")
    expect(page.locator("#overlap")).to_contain_text("256 tokens stand for the same text in both")
    page.locator("#other input").fill("nobody/nothing")
    page.locator("#other input").press("Enter")
    expect(page.locator("#overlap")).to_contain_text("nobody/nothing was not found")
    fill(page, "#query", "world")
    expect(page.locator("#inspection td").nth(1)).to_contain_text("world")

    open_section(page, "Never produced")
    choose(page, "#inspected", "mBERT")
    expect(page.locator("#inspection")).to_contain_text("mBERT can never produce")
    expect(page.locator("#inspection tbody tr").first).to_contain_text("[unused1]")


def test_an_uploaded_gguf_works_in_other_tabs_and_exports(page_with, write, tmp_path):
    words = ["▁", "▁Hello", *map(str, range(1000))]
    whole = write_llama_gguf(tmp_path / "small.gguf", words)
    page = page_with("bytes")
    open_inspector(page, "UTF-8 bytes")
    page.get_by_role("button", name="Open a tokenizer from your computer").click()

    upload(page, "#tokenizer-files", write("cut.gguf", whole.read_bytes()[:9999]))
    expect(page.locator("#upload-status")).to_contain_text("cut.gguf is cut off")

    upload(page, "#tokenizer-files", whole)
    expect(page.locator("#overview")).to_contain_text("1,261 tokens")  # 3 + 256 + 1,002

    open_section(page, "Export")
    page.click("#export")
    exported = downloaded_zip(page, page.locator("#exported a"))
    assert json.loads(exported["tokenizer.json"])["model"]["vocab"]["▁Hello"] == 260
    open_tab(page, "Split")
    expect(card(page, "my-small")).to_contain_text("Taqbaylit")


def test_a_space_first_gives_a_llama_style_tokenizer_no_extra_token(page_with, tmp_path):
    page = page_with("bytes")
    open_inspector(page, "UTF-8 bytes")
    page.get_by_role("button", name="Open a tokenizer from your computer").click()
    upload(page, "#tokenizer-files", write_llama_gguf(tmp_path / "small.gguf", ["▁", "a", "b", "▁a", "▁b"]))
    expect(page.locator("#overview h2")).to_have_text("my-small")
    fill(page, "#word", " b")
    expect(page.locator("#inspection tr").last.locator(".tl-chip")).to_have_text(["␣b"])
    expect(page.locator("#inspection tr .tl-chip")).to_have_text(["␣", "b", "␣b"])


def test_each_choice_of_files_opens_by_itself(page_with, write, tmp_path):
    page = page_with("bytes")
    open_inspector(page, "UTF-8 bytes")
    page.get_by_role("button", name="Open a tokenizer from your computer").click()
    expect(page.locator("#upload-help dt")).to_have_text([file_format.name for file_format in FORMATS])
    status = page.locator("#upload-status")
    template = page.locator("#overview dt:text-is('Chat template') + dd")

    plain = write("tokenizer.json", bytes_definition().json)
    config = write("tokenizer_config.json", '{"chat_template": "{{ messages }}"}')
    with holding(page, lambda inputs: inputs[1:] == [""]):
        upload(page, "#tokenizer-files", plain, config, small_gguf(tmp_path, "t5"))
    assert_marked_as_old(page)
    page.unroute_all()
    expect(status.locator("p")).to_contain_text(["Opened as my-tokenizer,", "Opened as my-t5,"])
    expect(page.locator("#overview h2")).to_have_text("my-tokenizer")
    expect(template).to_have_text("Yes")

    upload(page, "#tokenizer-files", plain)
    expect(page.locator("#overview h2")).to_have_text("my-tokenizer2")
    expect(template).to_have_text("None")

    upload(page, "#tokenizer-files", small_gguf(tmp_path, pre="never-heard-of"))
    expect(status).to_contain_text("never-heard-of")
    expect(page.locator("#overview")).to_have_css("opacity", "1")
    choose(page, "#upload-choice", "llama3")
    status.get_by_role("button", name="Try gpt2.gguf again").click()
    expect(page.locator("#picker")).to_contain_text("my-gpt2")
    expect(page.locator("#overview h2")).to_have_text("my-gpt2")
    expect(page.locator("#inspected input")).to_have_value("my-gpt2")
    expect(page.locator("#upload-choice input")).to_have_value("As the file says, or the usual way")


def test_tokens_and_hub_metadata_stay_text(page_with, site_hub):
    definition = json.loads(bytes_definition().json)
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    definition["added_tokens"] = [{"id": 256, "content": HOSTILE, "special": True, **flags}]
    site_hub.add("odd/repo", {"tokenizer.json": json.dumps(definition).encode()}, licence=HOSTILE)

    page = page_with("bytes")
    open_inspector(page, "UTF-8 bytes")
    add_tokenizer(page, "odd/repo")
    expect(page.locator("#picker")).to_contain_text("odd/repo")
    choose(page, "#inspected", "odd/repo")
    expect(page.locator("#overview dd", has_text=HOSTILE)).to_be_visible()
    fill(page, "#word", HOSTILE)
    expect(page.locator("#inspection .tl-chip")).to_have_text([HOSTILE.replace(" ", "␣")])
    assert_harmless(page)
