# Ranking with GloVe, as in Gu et al. (2021). It shares the transducer's checkpoint.
extends: transduction_glove.yaml
vocabulary: {use: full_schema}
search:
  use: ranking
  candidates: {use: two_hop}
published:  # GrailQA test, on full Freebase
  overall: {em: 39.5, f1: 45.1}
  i.i.d.: {em: 62.2, f1: 67.3}
  compositional: {em: 40.0, f1: 47.8}
  zero-shot: {em: 28.9, f1: 33.8}
