"""The names that a config's pipelines can use."""
