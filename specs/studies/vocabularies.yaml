# How much does the vocabulary matter, when the decoder writes the form itself?
base: ../transduction_glove.yaml
seeds: [13, 14, 15]
variants:
  one_step: {vocabulary: {use: one_step}}
  full_schema: {vocabulary: {use: full_schema}}
  trained_on_mix1: {train.vocabulary: {use: mix1}}
  trained_on_mix2: {train.vocabulary: {use: mix2}}
