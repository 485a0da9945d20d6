"""Where a run's work is done: on this machine, or on a Ray cluster."""
