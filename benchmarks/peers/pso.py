"""One particle swarm search in each of the fastest libraries that we know.

Each search takes the cost and the bounds, and is returned as a function that runs it and
gives the best cost. All have 20 particles, 2,020 evaluations, double precision and
qseg's coefficients. Compiling is left out of the search, as it is for qseg.
"""

import numpy as np

PARTICLES, GENERATIONS = 20, 100
INERTIA, ACCELERATION = 0.72, 1.49


def in_jax(name, cost):
    """qseg's k-means or Kapur cost of a whole swarm, written in JAX from the same tables."""
    import jax

    jax.config.update("jax_enable_x64", True)
    import jax.numpy as jnp

    def squared_error(x):
        running = jnp.asarray(cost.running)
        centres, last = jnp.sort(x) - cost.origin, len(running) - 1
        borders = (centres[:-1] + centres[1:]) / 2
        rows = jnp.clip(borders - cost.lowest + 1, 0, last).astype(int)
        counts, sums = jnp.diff(running[jnp.r_[0, rows, last]], axis=0).T
        return cost.squares + jnp.sum(centres * (counts * centres - 2 * sums))

    def kapur(x):
        levels, steps = cost.values.size, jnp.arange(x.size)
        # Thresholds that coincide move to neighbouring bins, as in qseg.
        lifted = jax.lax.cummax(jnp.sort(x).astype(int) - steps)
        edges = jnp.r_[0, jnp.minimum(lifted, levels - 1 - x.size) + steps + 1, levels]
        return jnp.asarray(cost.classes)[edges[:-1], edges[1:]].sum()

    return jax.vmap({"squared_error": squared_error, "kapur": kapur}[name])


def evosax_searches(costs_of, lower, upper, count):
    """Many searches in one call, under `vmap` and `scan`, since JAX is fast only in that way.

    evosax draws two random numbers for each particle, where qseg draws two for each coordinate.
    """
    import jax
    import jax.numpy as jnp
    from evosax.algorithms import PSO

    swarm = PSO(PARTICLES, jnp.zeros(lower.size))
    settings = swarm.default_params.replace(
        inertia_coeff=INERTIA, cognitive_coeff=ACCELERATION, social_coeff=ACCELERATION
    )

    def generation(state, key):
        points, state = swarm.ask(key, state, settings)
        points = jnp.clip(points, lower, upper)
        return swarm.tell(key, points, costs_of(points), state, settings)[0], None

    @jax.jit
    @jax.vmap
    def search(key):
        keys = jax.random.split(key, GENERATIONS + 1)
        points = jax.random.uniform(keys[0], (PARTICLES, lower.size), float, lower, upper)
        state = swarm.init(keys[0], points, costs_of(points), settings)
        return jax.lax.scan(generation, state, keys[1:])[0].best_fitness

    return lambda: np.asarray(search(jax.random.split(jax.random.key(0), count)))


def pygmo_search(costs_of, lower, upper):
    """pygmo's `pso_gen`, which scores the whole swarm in one call of `costs_of`."""
    import pygmo

    class Problem:
        def get_bounds(self):
            return lower, upper

        def fitness(self, x):
            return costs_of(x[None])

        def batch_fitness(self, points):
            return costs_of(points.reshape(-1, lower.size))

    problem, batch = pygmo.problem(Problem()), pygmo.bfe(pygmo.member_bfe())

    def search(seed):
        coefficients = INERTIA, ACCELERATION, ACCELERATION
        # Variant 1 has an inertia weight, and neighbourhood 1 is the whole swarm.
        swarm = pygmo.pso_gen(GENERATIONS, *coefficients, 1.0, variant=1, neighb_type=1, seed=seed)
        swarm.set_bfe(batch)
        start = pygmo.population(problem, PARTICLES, b=batch, seed=seed)
        return pygmo.algorithm(swarm).evolve(start).champion_f[0]

    return search


def minionpy_search(costs_of, lower, upper):
    """minionpy's `PSO`, which scores the whole swarm in one call of `costs_of`."""
    import minionpy

    bounds, budget = list(zip(lower, upper, strict=True)), PARTICLES * (GENERATIONS + 1)
    options = {
        "population_size": PARTICLES,
        "inertia_weight": INERTIA,
        "cognitive_coefficient": ACCELERATION,
        "social_coefficient": ACCELERATION,
        "velocity_clamp": 0.0,
        "bound_strategy": "clip",
        "x_tol": -1.0,  # never stop before the budget is spent
        "f_tol": -1.0,
    }

    def costs(points):
        return costs_of(np.array(points)).tolist()

    def search(seed):
        swarm = minionpy.PSO(costs, bounds, maxevals=budget, seed=seed, options=options)
        result = swarm.optimize()
        assert result.nfev == budget
        return result.fun

    return search
