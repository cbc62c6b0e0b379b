"""The linguist's bench: morphemes, the alphabet, spelling, and costly words."""
