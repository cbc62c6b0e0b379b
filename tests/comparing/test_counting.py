"""Counting a text."""

import hashlib

from tokenloupe.comparing import counting


def test_a_text_read_in_batches_has_the_profile_of_the_whole(monkeypatch):
    monkeypatch.setattr(counting, "_PROFILE_BATCH_CHARACTERS", 5)
    units = ["red kite", "", "iz\u0323ri  ara", "a"]
    found = counting.profile(iter(units))
    assert (found.characters.tolist(), found.words.tolist()) == ([8, 0, 10, 1], [2, 0, 2, 1])
    assert (found.bytes, found.non_space_characters, found.is_nfc) == (20, 16, False)
    assert found.digest == hashlib.sha256("\n".join(units).encode()).hexdigest()
