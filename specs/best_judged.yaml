# `best`, with the general parser's opinion on its close calls: slower, and more accurate.
# It also searches further: it has a greater `longest_bridge`, and no `good_enough`.
extends: best
search:
  use: second_opinion
  candidates: {use: extended, longest_bridge: 4}
