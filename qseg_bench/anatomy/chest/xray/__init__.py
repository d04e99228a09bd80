"""The lungs in a chest radiograph: from dark basins, or by fitting the rib cage and refining it."""
