"""A whole run: training, prediction, scores and the run folder."""
