# What does a transformer add over word vectors, with the linker, vocabulary and training fixed?
base: ../ranking_bert.yaml
set: {linker: {use: aqqu}}
seeds: [13, 14, 15]
variants:
  glove:
    model.encoder: {use: glove, if_unavailable: fit, dropout: 0.2}
