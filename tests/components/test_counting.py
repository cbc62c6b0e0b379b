"""The page's counting: drafts while it runs, and what it remembers."""

import pytest

from components import counting
from components.services import CountCache
from components.visit import keyless_visit
from tokenloupe import compare, load_corpus, load_tokenizer
from tokenloupe.comparing import compare as archive
from tokenloupe.comparing.comparison import CompareRequest
from tokenloupe.tokenizer.training_record import own_records, record_of, store_record

MANY = [language.code for language in load_corpus().languages[:70]]


@pytest.fixture(autouse=True)
def kept(services, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKENLOUPE_CACHE", str(tmp_path / "cache"))
    restart(services)
    return lambda: sorted(tmp_path.glob("cache/*/*"))


def restart(services):
    services.counts = CountCache()


def run(services, corpus=None, languages=None, reference=None, on_draft=None):
    """The comparison, and whether anything had to be counted for it."""
    visit = keyless_visit(services)
    selection = visit.select(["bytes"])
    visit.stage = None
    request = CompareRequest(selection.ready, corpus or load_corpus(), languages, reference)
    comparison = counting.compare_on_page(visit, selection, request, on_draft)
    return comparison, visit.stage is not None


@pytest.mark.slow
def test_a_long_comparison_is_drawn_as_it_arrives_and_is_there_after_a_restart(services, monkeypatch):
    monkeypatch.setattr(counting, "_DRAFT_SECONDS", 0)
    drafts = []
    whole, _ = run(services, languages=MANY, on_draft=drafts.append)
    assert whole == compare([load_tokenizer("bytes")], languages=MANY)
    assert 0 < len(drafts[0].rows) < len(whole.rows)
    assert set(drafts[0].rows) < set(whole.rows)
    restart(services)
    assert run(services, languages=MANY) == (whole, False)


def test_another_question_other_code_or_a_damaged_file_is_counted_afresh(services, kept, monkeypatch):
    whole, _ = run(services, languages=MANY)
    kept()[0].write_text("{")
    restart(services)
    assert run(services, languages=MANY) == (whole, True)
    in_french, _ = run(services, languages=MANY, reference="fra")
    assert in_french.reference.code == "fra_Latn"

    monkeypatch.setattr(archive, "_library_digest", lambda: "a later release")
    monkeypatch.setattr(archive, "MOST_KEPT", 2)
    restart(services)
    assert run(services, languages=MANY) == (whole, True)
    assert len(kept()) == 2


def test_a_visitors_corpus_is_never_kept_on_disk(services, kept, write):
    comparison, _ = run(services, load_corpus(write("kab.txt", "azul fell-awen\n" * 50_000)))
    assert comparison.rows[0].tokens == 14 * 50_000
    assert kept() == []


def test_the_same_text_in_other_units_is_not_mistaken_for_it(services, write):
    one_cell, _ = run(services, load_corpus(write("a/x.csv", 'English\n"red kite\nblack kite"\n')))
    two_lines, _ = run(services, load_corpus(write("b/x.txt", "red kite\nblack kite\n")))
    assert one_cell.rows[0].tokens == 19
    assert two_lines.rows[0].tokens == 18


def test_no_visitor_can_probe_what_another_or_the_host_trained_on(services, kept):
    fingerprint = load_tokenizer("bytes").fingerprint
    record = record_of(load_corpus().units(MANY[0]))
    store_record(own_records(), fingerprint, record)
    maker = keyless_visit(services)
    store_record(maker.workspace.records, fingerprint, record)

    def warnings_of(visit):
        selection = visit.select(["bytes"])
        request = CompareRequest(selection.ready, load_corpus(), MANY)
        return counting.compare_on_page(visit, selection, request).warnings

    assert warnings_of(maker)
    assert not warnings_of(keyless_visit(services))
    assert warnings_of(maker)
