"""The paper's tables and figures, from one set of samples and scores. `run.run_experiments` is the entry."""

EXPERIMENTS = ("ablations", "multistep", "untuned", "samplers", "epsilon", "covariates", "normalizations", "predictor")
