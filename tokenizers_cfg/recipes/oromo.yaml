# After https://huggingface.co/NaolBM/Oromo-BBPE. The card names no minimum frequency; this is the library's.
version: 2
name: oromo
summary: The Oromo-BBPE card's method. A small byte-level BPE with GPT-2's splitting and three special tokens.
vocab_sizes: [12000]
style: byte_level
split: gpt2
min_frequency: 0
special_tokens: ["<|startoftext|>", "<|endoftext|>", "<|pad|>"]
roles: {bos: "<|startoftext|>", eos: "<|endoftext|>", pad: "<|pad|>"}
