# Trains the weights that general.yaml starts from. scripts/general/train.py supplies the data.
extends: general
train:
  init_from: null
  adapt: false
  epochs: 22
  patience: 99
  batch_size: 16
  accumulate: 3
  learning_rate: 3e-3
  early_stopping: {share: 0, graphs: 0.1, limit: 120, keep: last}
