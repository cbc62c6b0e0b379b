version: 2
name: unigram
summary: >-
  Unigram over characters, in the manner of SentencePiece. Unseen characters are spelled as bytes and nothing is
  normalised, so the text comes back.
method: unigram
vocab_sizes: [8000]
style: metaspace
byte_fallback: true
special_tokens: ["<unk>", "<s>", "</s>"]
roles: {unk: "<unk>", bos: "<s>", eos: "</s>"}
