"""The four replaceable steps of COLA: covariates, interventions, temporal scores and outcomes."""
