# Transduction with GloVe, as in Gu et al. (2021).
extends: transduction_bert.yaml
model:
  encoder:
    use: glove
    vectors: glove-wiki-gigaword-300
    hidden_size: 768
    dropout: 0
    learn_kinds: false
  decoder: {use: lstm, output: projection}
  ranking_score: sum
train:
  epochs: 45
  patience: 5
  batch_size: 32
  accumulate: 1
published:  # GrailQA test, on full Freebase
  overall: {em: 17.6, f1: 18.4}
  i.i.d.: {em: 50.5, f1: 51.6}
  compositional: {em: 16.4, f1: 18.5}
  zero-shot: {em: 3.0, f1: 3.1}
