version: 2
name: fair
summary: >-
  BPE that is fair between languages. It learns from all the text, and gives new tokens to the languages that cost
  most.
method: fair
vocab_sizes: [8000]
special_tokens: ["<|endoftext|>"]
roles: {eos: "<|endoftext|>"}
