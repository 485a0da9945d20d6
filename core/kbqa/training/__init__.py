"""Trains each component that learns, as a stage that is cached by content."""
