# Figures are those of the model card at https://huggingface.co/cijov/cijov-lang-tokenizer.
version: 1
tokenizers:
  - name: cijov-lang
    label: Cijov-lang
    group: documented
    hub: cijov/cijov-lang-tokenizer
    default: true
    summary: Byte-level BPE for four European languages, Python and mathematics.
    languages: [eng_Latn, fra_Latn, spa_Latn, ron_Latn]
    licence: Apache-2.0
    facts:
      Vocabulary: 151,936
      Trained on: About 840,000 documents (1.3 GB), the same number for each language
      Special tokens: 25 at fixed ids, for ChatML, tool calls and fill-in-the-middle
    # The English phrase is the card's. The others open the Universal Declaration of Human Rights.
    examples:
      - title: Romanian
        text: Toate ființele umane se nasc libere și egale în demnitate și în drepturi.
      - title: French
        text: Tous les êtres humains naissent libres et égaux en dignité et en droits.
      - title: Spanish
        text: Todos los seres humanos nacen libres e iguales en dignidad y derechos.
      - title: English
        text: Once upon a time in a faraway land
    claims:
      - {title: Vocabulary size, measure: vocabulary_size, reported: {cijov-lang: 151936}}
      - title: Characters per token, English
        measure: chars_per_token
        language: eng_Latn
        note: &unpublished The card does not publish the sample behind this figure.
        reported: {cijov-lang: 4.17, qwen3: 4.17}
      - title: Characters per token, French
        measure: chars_per_token
        language: fra_Latn
        note: *unpublished
        reported: {cijov-lang: 4.27, qwen3: 3.53}
      - title: Characters per token, Spanish
        measure: chars_per_token
        language: spa_Latn
        note: *unpublished
        reported: {cijov-lang: 4.31, qwen3: 3.21}
      - title: Characters per token, Romanian
        measure: chars_per_token
        language: ron_Latn
        note: *unpublished
        reported: {cijov-lang: 3.97, qwen3: 2.26}
      - {title: "Gain over Qwen3 in %, English", measure: gain_percent, language: eng_Latn, against: qwen3, reported: {cijov-lang: 0}}
      - {title: "Gain over Qwen3 in %, French", measure: gain_percent, language: fra_Latn, against: qwen3, reported: {cijov-lang: 21}}
      - {title: "Gain over Qwen3 in %, Spanish", measure: gain_percent, language: spa_Latn, against: qwen3, reported: {cijov-lang: 34}}
      - {title: "Gain over Qwen3 in %, Romanian", measure: gain_percent, language: ron_Latn, against: qwen3, reported: {cijov-lang: 76}}
      - {title: "Id of <|endoftext|>", measure: token_id, sample: ["<|endoftext|>"], reported: {cijov-lang: 151643}}
      - {title: "Id of <|im_start|>", measure: token_id, sample: ["<|im_start|>"], reported: {cijov-lang: 151644}}
      - {title: "Id of <|im_end|>", measure: token_id, sample: ["<|im_end|>"], reported: {cijov-lang: 151645}}
      - {title: "Id of <tool_call>", measure: token_id, sample: ["<tool_call>"], reported: {cijov-lang: 151657}}
      - {title: "Id of </tool_call>", measure: token_id, sample: ["</tool_call>"], reported: {cijov-lang: 151658}}
      - {title: "Id of <|fim_prefix|>", measure: token_id, sample: ["<|fim_prefix|>"], reported: {cijov-lang: 151659}}
      - {title: "Id of <|fim_middle|>", measure: token_id, sample: ["<|fim_middle|>"], reported: {cijov-lang: 151660}}
      - {title: "Id of <|fim_suffix|>", measure: token_id, sample: ["<|fim_suffix|>"], reported: {cijov-lang: 151661}}
      - {title: "Id of <tool_response>", measure: token_id, sample: ["<tool_response>"], reported: {cijov-lang: 151665}}
      - {title: "Id of </tool_response>", measure: token_id, sample: ["</tool_response>"], reported: {cijov-lang: 151666}}
      - {title: "Id of <|cijov|>", measure: token_id, sample: ["<|cijov|>"], reported: {cijov-lang: 151667}}
