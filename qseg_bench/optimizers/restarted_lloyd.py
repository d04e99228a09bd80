"""Lloyd's k-means algorithm with random restarts.

Lloyd 1982, doi:10.1109/TIT.1982.1056489.

One iteration assigns each grey level to its nearest centre, and moves each centre to the mean of
its cluster. The cost provides that iteration, as `descend`.
"""

import numpy as np

from qseg_bench.core.compiled import kernel
from qseg_bench.core.components import optimizer
from qseg_bench.optimizers.cost_calls import descend
from qseg_bench.optimizers.problem import Problem, evaluate, exhausted, populate, scatter


@optimizer
@kernel
def restarted_lloyd(problem: Problem, rng: np.random.Generator) -> None:
    """Lloyd's k-means, restarted from a random point whenever it converges.

    Each iteration spends one evaluation. On a cost that has no such iteration, this is random
    search.

    Parameters
    ----------
    problem
        The problem to minimise. If it has a start, the first run begins there.
    rng
        The source of random numbers.

    References
    ----------
    Lloyd 1982, doi:10.1109/TIT.1982.1056489.
    """
    x = populate(problem, rng, 1)[0]
    while not exhausted(problem):
        evaluate(problem, x)
        if not descend(problem.cost, x):
            scatter(problem, rng, x)
