"""Statistics, published claims and the regression check."""
