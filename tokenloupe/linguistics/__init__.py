"""Tokenizers against a linguist's own data: morphemes, letters, spelling and words."""
