"""Rules that correct the plans for kinds of question that the training data has few of."""
