# The GloVe model writing its own forms. It shares its checkpoint with ranking_glove.yaml.
extends: ranking_glove.yaml
search: {use: transduction, constrained: true}
