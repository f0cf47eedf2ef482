"""The reader model: an encoder with a small adapter, which reads a whole story, and its two heads."""
