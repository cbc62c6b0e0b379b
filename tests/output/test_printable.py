from tokenloupe.text.characters import printable, readable, visible


def test_what_would_move_the_cursor_or_turn_the_line_gets_a_stand_in():
    assert printable("a b\n\t\x1b\u202e") == "a b↵⇥<U+001B><U+202E>"


def test_spaces_can_be_made_visible():
    assert visible(" a b") == "␣a␣b"


def test_part_of_a_character_shows_as_its_bytes():
    rain = "雨".encode()
    assert readable(b" " + rain + rain[:2]) == "␣雨<E9><9B>"
