"""Kabyle with every kind of irregularity, and a Greek and a French word that have no fix."""

IRREGULAR = "Yesεa γef d'wa d’wa d'wa\n\niz\u0323ri  a\u200bzul a\u200dzul λόγος été\n"
