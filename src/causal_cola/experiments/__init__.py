"""The paper's tables and figures, from one set of samples and scores."""

from causal_cola.experiments.findings import Findings
from causal_cola.experiments.run import EXPERIMENTS, run_experiments

__all__ = ["EXPERIMENTS", "Findings", "run_experiments"]
