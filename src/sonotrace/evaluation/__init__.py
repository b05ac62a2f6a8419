"""Metrics, intervals, plots and the validation report."""
