"""Texts to measure or train on: the bundled one and users' files."""
