# Trains the weights that general.yaml starts from. scripts/general/train.py supplies the data.
extends: general
model: {refusals: true, workers: 2, per_graph: 500, generated_per_graph: 60, unanswerable: 0.09}
train:
  init_from: null
  adapt: false
  epochs: 22
  patience: 99
  batch_size: 16
  accumulate: 4
  learning_rate: 3e-3
  early_stopping: {share: 0, graphs: 0.1, limit: 120, keep: last}
