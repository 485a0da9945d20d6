base: ranking_glove
variants:
  fuzzy: {linker: {use: fuzzy}}
