"""The one tokenizer object that every source yields."""
