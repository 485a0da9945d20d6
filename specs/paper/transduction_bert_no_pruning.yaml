# The ablation without vocabulary pruning, as in Gu et al. (2021).
extends: transduction_bert.yaml
vocabulary: {use: full_schema}
published: null
