# After https://huggingface.co/cijov/cijov-lang-tokenizer.
version: 2
name: cijov
summary: >-
  The Cijov-lang card's method. Byte-level BPE on equal numbers of documents in each language, with a ChatML
  template and 25 special tokens at fixed ids. The card names 11; ids 151646-151656 and 151662-151664 hold
  placeholders.
vocab_sizes: [151936]
style: byte_level
split: gpt2
min_frequency: 2
balance_languages: true
code_apart: true
first_special_id: 151643
special_tokens:
  - "<|endoftext|>"
  - "<|im_start|>"
  - "<|im_end|>"
  - "<|placeholder_151646|>"
  - "<|placeholder_151647|>"
  - "<|placeholder_151648|>"
  - "<|placeholder_151649|>"
  - "<|placeholder_151650|>"
  - "<|placeholder_151651|>"
  - "<|placeholder_151652|>"
  - "<|placeholder_151653|>"
  - "<|placeholder_151654|>"
  - "<|placeholder_151655|>"
  - "<|placeholder_151656|>"
  - "<tool_call>"
  - "</tool_call>"
  - "<|fim_prefix|>"
  - "<|fim_middle|>"
  - "<|fim_suffix|>"
  - "<|placeholder_151662|>"
  - "<|placeholder_151663|>"
  - "<|placeholder_151664|>"
  - "<tool_response>"
  - "</tool_response>"
  - "<|cijov|>"
roles: {eos: "<|im_end|>", pad: "<|endoftext|>"}
chat_template: |-
  {% for message in messages %}{{ '<|im_start|>' + message['role'] + '\n' + message['content'] + '<|im_end|>\n' }}{% endfor %}
  {%- if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}
