# `best`, with the general parser's opinion on its close calls: slower, and more accurate.
extends: best
search:
  use: second_opinion
  candidates: {use: extended, pretrained: Xenova/all-MiniLM-L6-v2, two_hop_budget: 60, thrifty: true}
