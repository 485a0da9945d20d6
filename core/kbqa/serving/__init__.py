"""The JSON API, its page, and the Model Context Protocol server."""
