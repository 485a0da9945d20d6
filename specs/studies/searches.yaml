# Choose among candidates, or write the form? One checkpoint a seed serves every search.
base: ../ranking_glove.yaml
seeds: [13, 14, 15]
variants:
  transduction: {search: {use: transduction, executable: false}}
  constrained: {search: {use: transduction, constrained: true, executable: false}}
  executable: {search: {use: transduction, constrained: true}}
