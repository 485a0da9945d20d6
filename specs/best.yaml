# The most accurate parser, and a fast one. docs/best.md explains it.
seed: 13
data: demo
min_confidence: 0.2
kb: {use: embedded, exclude_prefixes: []}
linker: {use: joint}
vocabulary: null
model: {use: matcher}
search:
  use: ranking
  candidates: {use: extended}
train:
  linker: {use: joint}
  vocabulary: null
  candidates: {use: extended}
  epochs: 8
  batch_size: 16
  learning_rate: 4e-3
  decay: true
  early_stopping: {share: 0.06}
