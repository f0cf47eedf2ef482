"""Measuring methods against labelled stories, beside the position baselines."""

from causal_cola.evaluation.results import Evaluation, Result
from causal_cola.evaluation.run import evaluate

__all__ = ["Evaluation", "Result", "evaluate"]
