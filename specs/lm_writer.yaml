# A language model drafts a form, which is then bound to the graph, as in KB-BINDER.
# It needs --set model.url=URL --set model.name=MODEL. docs/language-models.md explains it.
seed: 13
data: {folder: demo, survey: true}
batch_size: 16  # a batch's requests go out together
linker: {use: values}
vocabulary: {use: relevant, size: 48}
model: {use: lm_writer}
search: {use: proposal}
