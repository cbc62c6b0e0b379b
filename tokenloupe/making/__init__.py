"""From a corpus to a tokenizer that is fit to publish. Start at `pipeline.py`."""
