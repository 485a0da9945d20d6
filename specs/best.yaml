# The most accurate parser for a graph with many labelled questions. docs/best.md explains it.
seed: 13
data: demo
min_confidence: 0.1
kb:
  use: embedded
  # Freebase's housekeeping, which links nearly everything to a few hubs.
  exclude_prefixes: [type.type., type.object., type.permission., common.topic.notable_]
linker: {use: joint}
vocabulary: null
model: {use: matcher, members: 3}
search:
  use: ranking
  candidates: {use: extended}
train:
  linker: {use: joint, mistakes: 0.3}
  vocabulary: null
  candidates: {use: extended}
  epochs: 12
  patience: 12
  batch_size: 16
  learning_rate: 4e-3
  decay: true
  early_stopping: {share: 0.06, keep: last}  # the epoch of least held-out loss is a point worse
