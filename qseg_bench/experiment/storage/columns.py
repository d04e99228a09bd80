"""The names of the columns that qseg itself writes into runs.csv."""

IDENTITY = ("case", "patient", "method", "repeat", "seed")
OUTCOME = ("status", "seconds", "evaluations", "error")
SPLIT_SIZES = ("train_size", "test_size")
COMPLETE_MISS = "complete_miss"
LEVELS = "levels"  # a run's thresholds or centres


def optimum_column(metric: str) -> str:
    """The column with the best value of the metric that any method could have reached."""
    return f"optimum_{metric}"
