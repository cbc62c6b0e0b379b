"""Where tokenizers come from: the catalog, the Hub and files."""
