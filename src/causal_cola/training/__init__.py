"""Training the models that the stages use."""
