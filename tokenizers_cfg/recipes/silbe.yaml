# After https://huggingface.co/aamirabbas858/silbe-tokenizers.
version: 2
name: silbe
summary: >-
  The Silbe card's method. Byte-level BPE at four sizes, on whole articles: those under 600 characters, or
  made mostly of short lines, are dropped.
vocab_sizes: [4096, 8192, 16384, 32768]
style: byte_level
split: gpt2
prefix_space: true
min_frequency: 2
special_tokens: ["<|endoftext|>"]
roles: {eos: "<|endoftext|>"}
documents: paragraph
min_document_characters: 600
max_short_line_share: 0.5
short_line_characters: 40
