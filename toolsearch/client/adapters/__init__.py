"""A catalog in other frameworks and APIs. Each module imports only its own SDK, if any."""
