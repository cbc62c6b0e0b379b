"""Rewriting a model's weights for its adapted tokenizer."""
