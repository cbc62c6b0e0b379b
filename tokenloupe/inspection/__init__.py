"""What is inside one tokenizer: its pipeline, a word's merges, its vocabulary, its chat template and its files."""
