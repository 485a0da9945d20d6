# The paper's BERT ranker, sized for a laptop: a small transformer, and a sample of the
# 2-step vocabulary in each epoch.
extends: ranking_glove.yaml
linker: {use: ner_facc1}
vocabulary: {without_entity: valued}
model:
  encoder:
    use: bert
    pretrained: sentence-transformers/all-MiniLM-L6-v2
    precision: auto
    dropout: 0
  decoder: {use: lstm, dropout: 0.1}
  negatives: 24
train:
  vocabulary: {without_entity: valued}
  epochs: 3
  patience: 3
  batch_size: 8
  learning_rate: 2e-3
  pretrained_learning_rate: 1.5e-4
