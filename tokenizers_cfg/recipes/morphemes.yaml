version: 2
name: morphemes
summary: >-
  BPE whose cuts follow morphemes, learned from a few hundred words that you have cut.
method: morphemes
vocab_sizes: [8000]
special_tokens: ["<|endoftext|>"]
roles: {eos: "<|endoftext|>"}
