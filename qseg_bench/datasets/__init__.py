"""Datasets, their files and their phantoms."""
