version: 2
name: phrases
summary: >-
  BPE with the fewest tokens. A fifth of its tokens may span several words.
method: phrases
vocab_sizes: [8000]
special_tokens: ["<|endoftext|>"]
roles: {eos: "<|endoftext|>"}
