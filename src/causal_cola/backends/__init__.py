"""Running models, and remembering what they said."""
