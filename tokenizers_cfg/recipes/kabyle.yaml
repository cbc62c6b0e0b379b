# After https://huggingface.co/boffire/Kabyle-BPE-Tokenizer-v2.
version: 2
name: kabyle
summary: >-
  The Kabyle v2 card's method. Lowercased whole characters, with the alphabet guaranteed and hyphens kept
  inside words. Characters that it never saw are lost.
vocab_sizes: [48000]
style: metaspace
split: punctuation
unicode_form: NFC
lowercase: true
lowercase_rules: unicode
prefix_space: true
alphabet: kab_Latn
special_tokens: [<s>, </s>, <unk>, <pad>, <mask>]
roles: {bos: <s>, eos: </s>, unk: <unk>, pad: <pad>, mask: <mask>}
max_length: 512
