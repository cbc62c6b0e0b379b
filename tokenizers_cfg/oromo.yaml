# Figures and the sentence are those of the model card at https://huggingface.co/NaolBM/Oromo-BBPE.
version: 1
tokenizers:
  - name: oromo-bbpe
    label: Oromo-BBPE
    group: documented
    hub: NaolBM/Oromo-BBPE
    default: true
    summary: A small byte-level BPE for Afaan Oromo.
    languages: [orm_Latn]
    licence: MIT
    facts:
      Vocabulary: 12,000
      Trained on: Over 400,000 rows from the Oromo part of castorini/afriberta-corpus
    examples:
      - title: Oromo
        text: &sentence Dabalataan bu'uuraaleen misoomaa akka daandii qonnaan bultoonni omisha isaanii karaa salphaa ta'een gabaaf akka dhiyeessan carraa uumu himan.
    claims:
      - {title: Vocabulary size, measure: vocabulary_size, reported: {oromo-bbpe: 12000}}
      - title: Tokens in the card's sentence
        measure: tokens
        sample: [*sentence]
        reported: {oromo-bbpe: 23, qwen3: 54, llama-3.2: 53, gemma-3: 51, gpt-oss: 45, deepseek-v3.2: 57}
      - title: Characters per token
        measure: chars_per_token
        language: orm_Latn
        sample: [*sentence]
        note: The card's figures come from one sentence.
        reported: {oromo-bbpe: 6.13, qwen3: 2.61, llama-3.2: 2.66, gemma-3: 2.76, gpt-oss: 3.13, deepseek-v3.2: 2.47}
      - title: Times as many tokens as Oromo-BBPE
        measure: times_as_many
        language: orm_Latn
        against: oromo-bbpe
        sample: [*sentence]
        reported: {qwen3: 2.3, llama-3.2: 2.3, gemma-3: 2.2, gpt-oss: 2.0, deepseek-v3.2: 2.5}
