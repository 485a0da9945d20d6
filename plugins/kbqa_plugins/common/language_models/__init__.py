"""What components that consult a language model share."""
