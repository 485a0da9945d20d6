# The small system that `kbqa.testing.check_component` puts a component into.
device: cpu
data: demo
model: {use: seq2seq, encoder: {use: glove, vectors: ./vectors.txt}}
search: {use: ranking}
train: {epochs: 1, share: 0.06, candidates: two_hop}
