"""The Python client, the Responses loop and the framework adapters."""
