"""Fit a model to one data set, to a plate of wells, or to several conditions."""
