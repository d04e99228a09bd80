"""Clustering of grey levels, on their histogram."""
