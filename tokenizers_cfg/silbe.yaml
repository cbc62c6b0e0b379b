# Figures and test words are those of https://huggingface.co/aamirabbas858/silbe-tokenizers (Abbas Aamir).
version: 1
tokenizers:
  - name: silbe-4096
    label: Silbe-4096
    group: documented
    hub: aamirabbas858/silbe-tokenizers:silbe-4096.json
    summary: Byte-level BPE for German, one of four that differ only in size.
    languages: [deu_Latn]
    licence: Apache-2.0
    facts:
      Vocabulary: 4,096
      Trained on: 531 MB of German Wikipedia
    examples: &examples
      - title: German compounds
        text: Donaudampfschifffahrtsgesellschaft Arbeitsunfähigkeitsbescheinigung Krankenversicherung Hauptbahnhof
    claims:
      - title: Tokens per word
        measure: tokens_per_word
        language: deu_Latn
        note: &unpublished The card does not publish the sample behind this figure.
        reported: {silbe-4096: 2.373}
      - title: Tokens per compound
        measure: tokens_per_word
        sample: &compounds
          - Hauptbahnhof
          - Krankenversicherung
          - Aufenthaltserlaubnis
          - Wohnungsgeberbestätigung
          - Geschwindigkeitsbegrenzung
          - Bundesausbildungsförderungsgesetz
          - Arbeitsunfähigkeitsbescheinigung
          - Donaudampfschifffahrtsgesellschaft
          - Rindfleischetikettierungsüberwachungsaufgabenübertragungsgesetz
        reported: {silbe-4096: 7.89}
      - title: German words in 256 tokens
        measure: words_per_256_tokens
        language: deu_Latn
        note: &one-sentence The card's figure comes from one sentence.
        sample: &sentence
          - Der Hauptbahnhof in Berlin ist der größte Kreuzungsbahnhof Europas und wurde im Jahr 2006 nach elf Jahren Bauzeit eröffnet.
        reported: {silbe-4096: 167.7}
  - name: silbe-8192
    label: Silbe-8192
    group: documented
    hub: aamirabbas858/silbe-tokenizers:silbe-8192.json
    summary: Byte-level BPE for German, one of four that differ only in size.
    languages: [deu_Latn]
    licence: Apache-2.0
    facts:
      Vocabulary: 8,192
      Trained on: 531 MB of German Wikipedia
    examples: *examples
    claims:
      - title: Tokens per word
        measure: tokens_per_word
        language: deu_Latn
        note: *unpublished
        reported: {silbe-8192: 2.087}
      - title: Tokens per compound
        measure: tokens_per_word
        sample: *compounds
        reported: {silbe-8192: 6.56}
      - title: German words in 256 tokens
        measure: words_per_256_tokens
        language: deu_Latn
        note: *one-sentence
        sample: *sentence
        reported: {silbe-8192: 194.6}
  - name: silbe-16384
    label: Silbe-16384
    group: documented
    hub: aamirabbas858/silbe-tokenizers:silbe-16384.json
    default: true
    summary: Byte-level BPE for German, one of four that differ only in size.
    languages: [deu_Latn]
    licence: Apache-2.0
    facts:
      Vocabulary: 16,384
      Trained on: 531 MB of German Wikipedia
    examples: *examples
    claims:
      - title: Tokens per word
        measure: tokens_per_word
        language: deu_Latn
        note: *unpublished
        reported: {silbe-16384: 1.856}
      - title: Tokens per compound
        measure: tokens_per_word
        sample: *compounds
        reported: {silbe-16384: 5.44}
      - title: German words in 256 tokens
        measure: words_per_256_tokens
        language: deu_Latn
        note: *one-sentence
        sample: *sentence
        reported: {silbe-16384: 211.5}
  - name: silbe-32768
    label: Silbe-32768
    group: documented
    hub: aamirabbas858/silbe-tokenizers:silbe-32768.json
    summary: Byte-level BPE for German, one of four that differ only in size.
    languages: [deu_Latn]
    licence: Apache-2.0
    facts:
      Vocabulary: 32,768
      Trained on: 531 MB of German Wikipedia
    examples: *examples
    claims:
      - title: Tokens per word
        measure: tokens_per_word
        language: deu_Latn
        note: *unpublished
        reported: {silbe-32768: 1.680}
      - title: Tokens per compound
        measure: tokens_per_word
        sample: *compounds
        reported: {silbe-32768: 4.33}
      - title: German words in 256 tokens
        measure: words_per_256_tokens
        language: deu_Latn
        note: *one-sentence
        sample: *sentence
        reported: {silbe-32768: 221.1}
