"""Priors, the estimator, reference tables, the hierarchy and information, on plain arrays."""
