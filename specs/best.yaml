# The parser for a graph with many labelled questions. docs/best.md explains it.
seed: 13
data: demo
min_confidence: 0.1
processes: all
kb:
  use: embedded
  # Freebase's housekeeping, which links nearly everything to a few hubs.
  exclude_prefixes: [type.type., type.object., type.permission., common.topic.notable_]
linker: {use: joint}
vocabulary: null
model: {use: matcher}
search:
  use: ranking
  candidates: {use: extended, good_enough: 2.5}
train:
  linker: {use: joint, mistakes: 0.3}
  vocabulary: null
  candidates: {use: extended}
  epochs: 10
  patience: 10
  batch_size: 16
  learning_rate: 4e-3
  early_stopping: {share: 0.06, keep: last}  # the epoch of least held-out loss is a point worse
