# The same as host.yaml, for a graph encoder or an action decoder.
device: cpu
data: demo
linker: {use: values}
vocabulary: {use: relevant}
model: {use: general}
search: {use: proposal}
train: {epochs: 1, share: 0.06, linker: values, vocabulary: relevant}
