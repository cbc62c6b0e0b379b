version: 1
name: default
summary: >-
  Lossless byte-level BPE for any script. Combining marks, joiners and apostrophes stay inside their word.
vocab_sizes: [8000]
style: byte_level
split: words
special_tokens: ["<|endoftext|>"]
roles: {eos: "<|endoftext|>"}
