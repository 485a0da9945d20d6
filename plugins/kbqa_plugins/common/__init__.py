"""What several kinds of component use. `kbqa_plugins.toolkit` is its public face."""
