# Ranking with BERT, as in Gu et al. (2021). It shares the transducer's checkpoint.
extends: transduction_bert.yaml
search:
  use: ranking
  candidates: {use: two_hop}
published:  # GrailQA test, on full Freebase
  overall: {em: 50.6, f1: 58.0}
  i.i.d.: {em: 59.9, f1: 67.0}
  compositional: {em: 45.5, f1: 53.9}
  zero-shot: {em: 48.6, f1: 55.7}
