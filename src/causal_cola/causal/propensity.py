"""Temporal propensity vectors (Equations 6 and 9) and the distances between them."""

from collections.abc import Collection, Sequence

import numpy as np

from causal_cola.causal.temporal import Floats, TemporalScores, ratio


def propensity_vectors(scores: TemporalScores, normalizations: Collection[str] = ()) -> Floats:
    """q(x; A) for each variant A, as columns. Rows are covariates, and column 0 is the real event E.

    D uses f(X, A) as it stands, which switches off S and Q. (Appendix E writes f(A, X) there; the
    authors' code, and a covariate's coming first, say f(X, A).)
    """
    if "D" in normalizations:
        return scores.forward
    joint = scores.simplified if "S" in normalizations else scores.forward
    if "Q" in normalizations:
        joint = ratio(joint, joint.sum(axis=0, keepdims=True))
    covariate = joint[:, :1]  # Appendix B: P(X) is about f(X, E)
    return ratio(joint, covariate)


def imbalance(propensities: Floats, among: Sequence[int]) -> Floats:
    """For each covariate, the mean of |q(x; A) - q(x; E)| over the interventions `among`, counted from 0."""
    return np.asarray(np.abs(propensities[:, 1:][:, among] - propensities[:, :1]).mean(axis=1))


def distances(propensities: Floats) -> Floats:
    """||q(x; A) - q(x; E)|| / |X| for each intervention A. With no covariates, nothing tells them apart."""
    gaps = propensities[:, 1:] - propensities[:, :1]
    return np.asarray(np.linalg.norm(gaps, axis=0) / max(len(propensities), 1))
