"""The components that serve where a spec is silent, or where a command has no spec.

No other part of the core names a plugin, but for the migration of stored specs.
"""

KB = "embedded"
LINKER = "aqqu"
VOCABULARY = "two_step"
TRAINING_LINKER = "gold"
# For a file that no reader recognises.
READER = "grailqa"
# For the file that corrections are saved in.
CORRECTIONS_READER = "table"
# For training questions that have answers and no form.
FORM_FINDING_LINKER = "aqqu"
FORM_FINDING_CANDIDATES = "two_hop"
# The bundled spec for a graph that is given in place of a run.
SPEC = "general"
# For `kbqa init`, and the examples on the page of `kbqa serve`.
GENERATOR = "templates"
EXAMPLE_OPTIONS = {"plain": True}
