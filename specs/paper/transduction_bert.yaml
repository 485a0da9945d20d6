# Transduction with BERT, as in Gu et al. (2021). docs/paper.md lists every difference.
seed: 13
data: demo  # give GrailQA with --data, and Freebase with --kb
kb: {use: embedded}
linker:
  use: ner_facc1
  pretrained: google-bert/bert-base-uncased
  learning_rate: 5e-5
  back_off: false
vocabulary: {use: two_step}
model:
  use: seq2seq
  encoder:
    use: bert
    pretrained: google-bert/bert-base-uncased
    chunk_size: 45
    learn_kinds: false
  decoder: {use: lstm, output: state, dropout: 0}
  ranking_score: mean
search: {use: transduction, beam: 10, max_steps: 100, constrained: false, executable: false}
train:
  linker: {use: gold}
  vocabulary: {use: mix2}
  epochs: 20
  patience: 3
  batch_size: 1
  accumulate: 16
  learning_rate: 1e-3
  pretrained_learning_rate: 2e-5
  decay: false
  early_stopping: {data: dev, metric: exact_match}
published:  # GrailQA test, on full Freebase
  overall: {em: 33.3, f1: 36.8}
  i.i.d.: {em: 51.8, f1: 53.9}
  compositional: {em: 31.0, f1: 36.0}
  zero-shot: {em: 25.7, f1: 29.3}
