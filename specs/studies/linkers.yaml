# How much is lost in linking? The parser is trained once a seed, and shared.
base: ../ranking_glove.yaml
seeds: [13, 14, 15]
variants:
  ner_facc1: {linker: {use: ner_facc1}}
  gold: {linker: {use: gold}, oracle: true}
