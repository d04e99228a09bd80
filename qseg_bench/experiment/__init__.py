"""From a config to stored rows: plan, workers, store, run folder."""
