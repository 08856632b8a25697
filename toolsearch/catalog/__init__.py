"""The database: tenants, projects, keys, revisions, vectors and the search log."""
