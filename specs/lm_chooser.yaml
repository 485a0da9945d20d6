# A language model chooses among candidates from the graph, as in Pangu.
# It needs --set model.url=URL --set model.name=MODEL. docs/language-models.md explains it.
seed: 13
data: {folder: demo, survey: true}
batch_size: 16  # a batch's requests go out together
linker: {use: values}
vocabulary: null
model: {use: lm_chooser, candidates: {use: extended}}
search: {use: proposal}
