version: 2
name: default
summary: >-
  Lossless byte-level BPE for any script. Combining marks, joiners, apostrophes and word dividers stay with their word.
vocab_sizes: [8000]
style: byte_level
split: words
special_tokens: ["<|endoftext|>"]
roles: {eos: "<|endoftext|>"}
