"""NiaPy's and mealpy's algorithms get a fair run, which is checked against their own runs."""

from contextlib import suppress

import numpy as np
import pytest
from support import qseg, write_config, write_folder

import qseg_bench
from qseg_bench import ConfigError
from qseg_bench.core import registry
from qseg_bench.optimizers.borrowed import adapters
from qseg_bench.optimizers.borrowed.libraries import PLANS_IN_CONSTRUCTOR, algorithms
from qseg_bench.optimizers.borrowed.rehearsal import fitted_schedule
from qseg_bench.optimizers.cost_calls import PythonCost
from qseg_bench.optimizers.problem import minimize, new_problem

LOWER, UPPER = np.full(3, -100.0), np.full(3, 100.0)
SEED = int(np.random.default_rng(0).integers(2**32))  # what the adapter gives to the library


class BudgetSpent(Exception):
    pass


def sphere(x):
    return float(np.sum((x - [55, -39, 64]) ** 2))


def plateaus(x):
    return float(sphere(x) // 5000)


def prepared(library, algorithm, **parameters):
    pytest.importorskip(library)
    return registry.resolve("optimizer", library).prepare(
        {"algorithm": algorithm, "parameters": parameters}, False
    )


def through_qseg(library, algorithm, budget=2020, cost=sphere, start=None, **parameters):
    """Every point that the algorithm evaluates."""
    settings, seen = prepared(library, algorithm, **parameters), []
    recorded = PythonCost(lambda x: seen.append(x.copy()) or cost(x))
    problem = new_problem(recorded, LOWER, UPPER, budget, start)
    minimize(getattr(adapters, library), problem, np.random.default_rng(0), *settings.values())
    assert len(seen) == budget
    return np.array(seen)


def in_niapy(algorithm, budget=2020, **limits):
    from niapy.problems import Problem
    from niapy.task import Task

    seen = []

    class Sphere(Problem):
        def _evaluate(self, x):
            seen.append(x.copy())
            return sphere(x)

    task = Task(Sphere(3, LOWER, UPPER), max_evals=budget, **limits)
    algorithms("niapy")[algorithm](seed=SEED).run(task)
    return np.array(seen)


def in_mealpy(algorithm, budget=2020, **parameters):
    from mealpy import FloatVar

    seen = []

    def cost(x):
        if len(seen) == budget:
            raise BudgetSpent
        seen.append(x.copy())
        return sphere(x)

    problem = {"obj_func": cost, "bounds": FloatVar(lb=LOWER, ub=UPPER), "log_to": None}
    with suppress(BudgetSpent):
        algorithms("mealpy")[algorithm](**parameters).solve(problem, seed=SEED)
    return np.array(seen)


def watch_epochs(monkeypatch, algorithm):
    """Collects (epoch, number of epochs) as the algorithm sees them, for each of its searches."""
    pytest.importorskip("mealpy")
    kind, searches = algorithms("mealpy")[algorithm], {}
    evolve = kind.evolve

    def watched(self, epoch):
        searches.setdefault(self, []).append((epoch, self.epoch))
        evolve(self, epoch)

    monkeypatch.setattr(kind, "evolve", watched)
    return searches


@pytest.fixture
def invent(monkeypatch):
    """Adds a mealpy algorithm, made of the given `evolve` function."""
    mealpy = pytest.importorskip("mealpy")

    def add(evolve):
        class Invented(mealpy.PSO.OriginalPSO):
            pass

        Invented.evolve = evolve
        monkeypatch.setitem(algorithms("mealpy"), "Invented", Invented)

    yield add
    fitted_schedule.cache_clear()


@pytest.mark.parametrize(
    ("algorithm", "limits"),
    [
        ("HarmonySearch", {}),
        ("NelderMeadMethod", {}),
        ("DynNpDifferentialEvolution", {}),  # its population shrinks at certain iterations
        ("HarmonySearchV1", {"max_iters": 2020 - 30}),  # one evaluation an iteration
        ("MothFlameOptimizer", {"max_iters": 40}),  # 50 evaluations an iteration
    ],
)
def test_a_niapy_algorithm_evaluates_the_points_of_its_own_run(algorithm, limits):
    ours = through_qseg("niapy", algorithm)
    np.testing.assert_array_equal(ours, in_niapy(algorithm, **limits).clip(LOWER, UPPER))


@pytest.mark.parametrize(
    ("algorithm", "parameters"),
    [
        ("OriginalEFO", {"epoch": 2020 - 100}),  # one evaluation an epoch
        ("OriginalGWO", {"epoch": 20}),  # 100 evaluations an epoch
        ("OriginalCHIO", {}),  # its constructor rejects 20 epochs
        ("DevCHIO", {}),
    ],
)
def test_a_mealpy_algorithm_evaluates_the_points_of_its_own_run(algorithm, parameters):
    ours = through_qseg("mealpy", algorithm)
    np.testing.assert_array_equal(ours, in_mealpy(algorithm, **parameters))


def test_ocro_runs_on_a_schedule_that_its_constructor_rejects(monkeypatch):
    searches = watch_epochs(monkeypatch, "OCRO")
    ours = through_qseg("mealpy", "OCRO", budget=1000)
    epoch, length = [*searches.values()][-1][-1]
    assert epoch >= length - 1
    with pytest.raises(ValueError, match="restart_count"):
        in_mealpy("OCRO", epoch=length)
    own = in_mealpy("OCRO", 500, epoch=length, restart_count=length // 2)
    np.testing.assert_array_equal(ours[:500], own)


@pytest.mark.parametrize("cost", [sphere, plateaus])
@pytest.mark.parametrize(("budget", "size"), [(2020, 100), (8000, 20)])
def test_hho_ends_its_schedule_with_the_budget(monkeypatch, cost, budget, size):
    searches = watch_epochs(monkeypatch, "OriginalHHO")
    through_qseg("mealpy", "OriginalHHO", budget, cost, pop_size=size)
    # The real search is the one in our box; the others are rehearsals.
    [steps] = [steps for solver, steps in searches.items() if solver.problem.lb[0] == LOWER[0]]
    epochs, length = [epoch for epoch, _ in steps], steps[0][1]
    assert epochs[0] == 1
    assert epochs == sorted(epochs)
    assert 0.9 * length <= epochs[-1] <= length
    assert epochs.count(length) <= 2


@pytest.mark.parametrize("real_size", [2, 50])
def test_the_schedule_fits_even_if_the_rehearsal_misleads(invent, real_size):
    shares = []

    def evolve(self, epoch):
        share, is_real = epoch / self.epoch, self.problem.lb[0] == LOWER[0]
        for _ in range(real_size if is_real else 10):
            shares.extend([share] if is_real else [])
            self.generate_agent()

    invent(evolve)
    through_qseg("mealpy", "Invented", 2010, pop_size=10)
    np.testing.assert_allclose(shares[:2000], np.linspace(0, 1, 2000), atol=0.04)


def test_no_mealpy_constructor_derives_a_value_from_the_number_of_epochs():
    """The adapter relies on this, because it sets the schedule after the constructor has run."""
    pytest.importorskip("mealpy")

    def state(solver):
        ignored = ("epoch", "parameters", "validator", "g_best", "_init_kwargs")
        return {key: repr(value) for key, value in vars(solver).items() if key not in ignored}

    for name, kind in algorithms("mealpy").items():
        if name not in {"OriginalBCO", *PLANS_IN_CONSTRUCTOR}:
            assert state(kind(epoch=1000)) == state(kind(epoch=5000)), name


def test_phases_that_a_constructor_plans_fit_the_budget(monkeypatch):
    pytest.importorskip("mealpy", minversion="3.2")
    kind, seen = algorithms("mealpy")["OriginalILA"], []
    evolve = kind.evolve
    monkeypatch.setattr(kind, "evolve", lambda self, t: seen.append(self) or evolve(self, t))
    through_qseg("mealpy", "OriginalILA", pop_size=20)
    assert seen[-1].n_t1 + seen[-1].n_t2 + seen[-1].n_t3 == seen[-1].epoch < 200


def test_a_users_epoch_is_kept_and_the_search_is_repeated():
    ours = through_qseg("mealpy", "OriginalGWO", 150, epoch=5, pop_size=10)
    np.testing.assert_array_equal(ours[:60], in_mealpy("OriginalGWO", epoch=5, pop_size=10))
    assert np.ptp(ours[60:70], axis=0).min() > 100  # a new first population


def test_an_algorithm_that_stops_evaluating_is_started_again(invent):
    invent(lambda self, epoch: self.generate_population(10 if epoch < 3 else 0))
    assert len(np.unique(through_qseg("mealpy", "Invented", 101, pop_size=10), axis=0)) == 101


def test_a_run_does_not_depend_on_what_ran_before():
    fitted_schedule.cache_clear()
    first = through_qseg("niapy", "HarrisHawksOptimization", 500)
    np.testing.assert_array_equal(through_qseg("niapy", "HarrisHawksOptimization", 500), first)
    fitted_schedule.cache_clear()
    through_qseg("niapy", "HarrisHawksOptimization", 500, plateaus)
    np.testing.assert_array_equal(through_qseg("niapy", "HarrisHawksOptimization", 500), first)


@pytest.mark.parametrize(
    ("library", "algorithm"), [("niapy", "HarmonySearch"), ("mealpy", "OriginalHHO")]
)
def test_the_start_is_the_first_point(library, algorithm):
    start = np.array([1.0, 2.0, 3.0])
    seen = through_qseg(library, algorithm, 300, start=start)
    assert seen[0].tolist() == start.tolist() == [1, 2, 3]


def test_a_swarm_remembers_the_start_as_a_personal_best(invent):
    remembered = []
    invent(lambda self, _: remembered.append(self.pop[0].local_solution) or self.generate_agent())
    through_qseg("mealpy", "Invented", 30, start=np.array([1.0, 2.0, 3.0]), pop_size=10)
    assert remembered[-1].tolist() == [1, 2, 3]


def skip_if_repaired(library, algorithm):
    """These algorithms are broken up to these versions of their libraries."""
    broken = {"OriginalGA": (3, 0), "OriginalBCO": (3, 0), "SineCosineAlgorithm": (2, 7)}
    version = tuple(map(int, pytest.importorskip(library).__version__.split(".")[:2]))
    if version > broken.get(algorithm, version):
        pytest.skip(f"{library} has repaired {algorithm}")


def test_mealpy_prints_nothing(capfd):
    through_qseg("mealpy", "OriginalPSO", 100, pop_size=10)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("library", "algorithm", "parameters", "message"),
    [
        ("mealpy", "OriginalGA", {}, "nothing new after its first population.*BaseGA"),
        ("mealpy", "DS_GWO", {"pop_size": 20}, "evaluates nothing.*OriginalGWO"),
        ("niapy", "SineCosineAlgorithm", {}, "evaluates nothing new"),
        ("mealpy", "OriginalBCO", {}, "fails in mealpy itself.*n_chemotaxis"),
        ("mealpy", "OriginalPSO", {"pop_size": 3}, "cannot run with.*pop_size.*range"),
        ("mealpy", "OriginalPSO", {"epoch": "many"}, "cannot run with.*epoch"),
        ("niapy", "GreyWolfOptimizer", {"population_size": -1}, "cannot run with.*-1"),
        ("niapy", "DifferentialEvolution", {"strategy": "best"}, "cannot run with.*strategy"),
    ],
)
def test_what_cannot_run_is_refused_beforehand(library, algorithm, parameters, message):
    skip_if_repaired(library, algorithm)
    with pytest.raises(ConfigError, match=message):
        prepared(library, algorithm, **parameters)


def test_mealpys_original_ga_is_indeed_idle_and_the_command_refuses_it(capsys):
    skip_if_repaired("mealpy", "OriginalGA")
    assert len(in_mealpy("OriginalGA", epoch=20, pop_size=10)) == 10
    write_folder(["a"])
    optimizer = {"mealpy": {"algorithm": "OriginalGA"}}
    assert qseg("run", write_config(methods={"ga": [{"cluster": {"optimizer": optimizer}}]})) == 2
    assert "BaseGA" in capsys.readouterr().err


def test_niapys_sine_cosine_algorithm_indeed_never_moves():
    skip_if_repaired("niapy", "SineCosineAlgorithm")
    generations = in_niapy("SineCosineAlgorithm", 2000, max_iters=80).reshape(80, 25, 3)
    assert np.ptp(generations, axis=0).max() < 1e-9


def test_an_algorithm_that_moves_only_later_is_not_refused(invent):
    def evolve(self, epoch):
        for agent in self.pop:
            self.generate_agent(agent.solution if epoch < self.epoch / 2 else None)

    invent(evolve)
    assert len(np.unique(through_qseg("mealpy", "Invented", 1100), axis=0)) == 100 + 6 * 100


@pytest.mark.parametrize("budget", [5, 10, 19])
def test_a_budget_must_cover_the_first_population_and_a_generation(budget):
    with pytest.raises(RuntimeError, match=r"does not cover.*lower 'population_size'"):
        through_qseg("niapy", "GreyWolfOptimizer", budget, population_size=10)
    through_qseg("niapy", "GreyWolfOptimizer", 20, population_size=10)


def test_a_generation_of_long_local_searches_need_not_end():
    ours = through_qseg("niapy", "MultipleTrajectorySearch")
    np.testing.assert_array_equal(ours, in_niapy("MultipleTrajectorySearch").clip(LOWER, UPPER))


def test_a_small_budget_fails_the_runs_of_a_config():
    pytest.importorskip("niapy")
    write_folder(["a"])
    methods = {"de": [{"cluster": {"optimizer": "niapy", "budget": 60}}]}
    with pytest.warns(UserWarning, match="failed"):
        rows = qseg_bench.run(write_config(methods=methods), out="out", jobs=1, report=False)
    assert rows["error"].str.contains("a budget of 60 does not cover").all()


def test_an_error_is_blamed_on_the_library_only_if_it_came_from_there(invent):
    invent(lambda self, epoch: self.generate_agent() if self.problem.lb[0] == 0 else 1 / 0)
    with pytest.raises(RuntimeError, match=r"in mealpy itself after 10 evaluations.*ZeroDivision"):
        through_qseg("mealpy", "Invented", pop_size=10)
    with pytest.raises(ZeroDivisionError):
        through_qseg("mealpy", "OriginalPSO", cost=lambda x: 1 / 0)
