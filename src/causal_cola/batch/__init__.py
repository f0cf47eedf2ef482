"""Explaining a file of stories."""

from causal_cola.batch.run import BatchSummary, run_batch

__all__ = ["BatchSummary", "run_batch"]
