# The parser for a graph that it never saw. Its weights are bundled: docs/general.md is their card.
# With a train file in the data, `kbqa run` adapts them. Without one, it takes them as they are.
seed: 13
data: {folder: demo, survey: true}
min_confidence: 0.55
linker: {use: values}
vocabulary: {use: relevant}
model:
  use: general
  encoder: {use: relational}
  decoder: {use: pointer}
search: {use: checked}
train:
  init_from: ./general
  adapt: true
  linker: {use: values}
  vocabulary: {use: relevant}
  epochs: 24
  patience: 24
  batch_size: 16
  learning_rate: 1e-4
  early_stopping: {share: 0, keep: last}
