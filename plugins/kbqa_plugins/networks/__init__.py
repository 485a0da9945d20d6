"""The torch code of the built-in components. They import it only when it is needed."""
