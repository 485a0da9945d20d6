"""Opens a graph without a spec, and works out its schema."""
