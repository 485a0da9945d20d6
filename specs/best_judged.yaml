# `best`, with the general parser's opinion on its close calls: slower, and more accurate.
# It also searches further, so its gain is not the judge's alone: `longest_bridge` and `good_enough`
# are at their defaults here. The variant `judge` of studies/best.yaml changes the judge only.
extends: best
search:
  use: second_opinion
  candidates: {use: extended, pretrained: Xenova/all-MiniLM-L6-v2, two_hop_budget: 60, thrifty: true}
