# What does each part of the best parser contribute?
base: ../best.yaml
variants:
  # These share the base's trained model.
  two_hop_candidates: {search.candidates: {use: two_hop}}
  no_growth: {search.candidates.rounds: 0}
  one_entity: {linker.per_mention: 1, linker.max_spans: 1}
  aqqu_linker: {linker: {use: aqqu}}
  gold_entities: {linker: {use: gold}, oracle: true}
  reranker: {search: {use: reranking, candidates: {use: extended, good_enough: 2.5}}}
  judge: {search: {use: second_opinion, candidates: {use: extended, good_enough: 2.5}}}
  # These train their own.
  unguided_negatives: {model.searches: 0}
  no_memory: {model.memory: false}
