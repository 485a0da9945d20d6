"""From a `Selection` to a form."""
