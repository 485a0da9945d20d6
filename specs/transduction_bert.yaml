# The BERT model writing its own forms. It shares its checkpoint with ranking_bert.yaml.
extends: ranking_bert.yaml
search: {use: transduction, constrained: true}
