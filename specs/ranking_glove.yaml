# The paper's GloVe ranker, sized for a laptop.
seed: 13
data: demo
kb: {use: embedded}
linker: {use: aqqu}
vocabulary: {use: two_step}
model:
  use: seq2seq
  encoder: {use: glove, if_unavailable: fit}
  decoder: {use: lstm}
  negatives: 300
search:
  use: ranking
  candidates: {use: two_hop}
train:
  linker: {use: gold}
  vocabulary: {use: two_step}
  epochs: 18
  patience: 10
  batch_size: 32
  learning_rate: 5e-3
