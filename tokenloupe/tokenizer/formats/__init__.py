"""The readers of tokenizer files. `recognition.py` lists the formats, and each is read into a tokenizer.json."""
