"""MCP servers, OpenAPI documents and other tool lists in, with repairs; other APIs' formats out."""
