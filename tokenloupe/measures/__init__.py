"""What a corpus costs under a tokenizer."""
