from dataclasses import replace

import pytest

from tokenloupe import load_corpus
from tokenloupe.cards.claims import CLAIM_MEASURES, check_claims, tokenizers_needed

from .served import CATALOG, served_entry


def sample_claims():
    """Each figure that a card's own sample can settle, as an entry with that claim alone."""
    cases = {}
    for entry in CATALOG.values():
        for claim in entry.claims:
            if not claim.sample and CLAIM_MEASURES[claim.measure].needs_text:
                continue
            for name, figure in claim.reported.items():
                alone = replace(claim, reported={name: figure}, language=None)
                cases[f"{entry.name}: {claim.title}: {name}"] = replace(entry, claims=(alone,))
    return cases


CASES = sample_claims()


@pytest.mark.parametrize("case", CASES)
def test_a_cards_figure_holds_on_its_own_sample(case):
    entries = [CASES[case]]
    loaded = {name: served_entry(name) for name in tokenizers_needed(entries)}
    (row,) = check_claims(entries, loaded, load_corpus()).rows
    assert row.agrees, f"The card reports {row.reported}, and we measure {row.on_sample}."
