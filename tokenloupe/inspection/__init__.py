"""What is inside one tokenizer."""
