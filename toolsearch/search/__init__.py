"""Finding functions: text analysis, encoders, ranking and selection. It knows no tenants and no HTTP."""
