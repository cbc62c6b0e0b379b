# Figures and sentences are those of the model card at https://huggingface.co/boffire/Kabyle-BPE-Tokenizer-v2.
version: 1
tokenizers:
  - name: kabyle-v2
    label: Kabyle v2
    group: documented
    hub: boffire/Kabyle-BPE-Tokenizer-v2
    default: true
    summary: BPE for Kabyle in Latin script. It lowercases, and keeps the hyphen of clitics inside the word.
    languages: [kab_Latn]
    licence: Apache-2.0
    facts:
      Vocabulary: 48,000
      Trained on: About 20 MB of Kabyle
      Normaliser: NFC, then lowercase
    examples:
      - title: Kabyle
        text: Taqbaylit d tutlayt tameẓẓyant yellan deg tmurt n Leqbayel.
      - title: Kabyle clitics
        text: |-
          Yewwi-t-id ukan i gma-s.
          Ur iẓri ara acu i d-yuɣen ɣer taddart-nneɣ.
          Yessekcem-it deg taddart imi yeffeɣ-d ɣer berra.
    claims:
      - title: Vocabulary size
        measure: vocabulary_size
        reported: {kabyle-v2: 48000, kabyle-gpt2: 50257, kabyle-hillal: 50257, kabyle-boffire: 48000}
      - title: Tokens per word (fertility)
        measure: tokens_per_word
        language: kab_Latn
        note: The card averages over ten sentences, and does not publish all of them.
        reported: {kabyle-v2: 1.736, kabyle-gpt2: 2.058, kabyle-hillal: 1.887, kabyle-boffire: 1.476}
      - title: Split of the usage example
        measure: split
        sample: [Taqbaylit d tutlayt tameẓẓyant yellan deg tmurt n Leqbayel.]
        reported:
          kabyle-v2: ▁taqbaylit | ▁d | ▁tutlayt | ▁tameẓẓyant | ▁yellan | ▁deg | ▁tmurt | ▁n | ▁leqbayel | .
      - title: Split of sample 1
        measure: split
        sample: [Yewwi-t-id ukan i gma-s.]
        reported:
          kabyle-v2: ▁yewwi- | t- | id | ▁ukan | ▁i | ▁gma- | s | .
      - title: Split of sample 2
        measure: split
        sample: [Ur iẓri ara acu i d-yuɣen ɣer taddart-nneɣ.]
        reported:
          kabyle-v2: ▁ur | ▁iẓri | ▁ara | ▁acu | ▁i | ▁d | - | yu | ɣen | ▁ɣer | ▁taddart- | n | neɣ | .
      - title: Split of sample 3
        measure: split
        sample: [Yessekcem-it deg taddart imi yeffeɣ-d ɣer berra.]
        reported:
          kabyle-v2: ▁yessekcem- | it | ▁deg | ▁taddart | ▁imi | ▁yeffeɣ- | d | ▁ɣer | ▁berra | .
  - name: kabyle-gpt2
    label: Kabyle GPT-2 (boffire)
    group: rival
    hub: boffire/kabyle-gpt2-tokenizer
    languages: [kab_Latn]
  - name: kabyle-hillal
    label: Kabyle BPE (Hillal-titouh)
    group: rival
    hub: Hillal-titouh/kabyle-bpe-tokenizer
    languages: [kab_Latn]
  - name: kabyle-boffire
    label: Kabyle BPE (boffire)
    group: rival
    hub: boffire/bpe-tokenizer-for-kabyle
    languages: [kab_Latn]
