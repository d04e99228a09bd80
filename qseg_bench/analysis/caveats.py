"""What a reader must know before trusting a run's numbers. Every table carries it."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from qseg_bench.experiment.config.schema import Claims
from qseg_bench.experiment.storage.columns import COMPLETE_MISS
from qseg_bench.experiment.storage.run_folder import Run

TRUTH_MARK = "*"
TRUTH_NOTE = f"{TRUTH_MARK} Chosen with the truth: an upper bound, not a fair score."
_MOST_NAMED = 5
_HARMLESS_CHANGES = ("dataset", "name", "description", "tables", "metrics", "repeats", "seed")


def method_label(run: Run, method: str) -> str:
    return method + TRUTH_MARK * run.uses_truth(method)


def metric_label(run: Run, metric: str) -> str:
    return metric + TRUTH_MARK * run.about(metric)["chosen_by_truth"]


def phantom_mark(run: Run) -> str:
    return " (phantom)" * run.data["phantom"]


def coverage(run: Run) -> str:
    """How much of the dataset the run has, with what the dataset's NOTE.txt says of it."""
    return ". ".join(filter(None, [run.data["coverage"], run.data["note"]]))


def truth_note(run: Run, methods: Iterable[str], metrics: Iterable[str]) -> list[str]:
    marked = any(map(run.uses_truth, methods)) or any(
        run.about(m)["chosen_by_truth"] for m in metrics
    )
    return [TRUTH_NOTE] if marked else []


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def _listed(names: Sequence[str], separator: str = ", ") -> str:
    return separator.join([*names[:_MOST_NAMED], *["..."] * (len(names) > _MOST_NAMED)])


def _duplicates_note(groups: Sequence[Sequence[str]]) -> str:
    copies = count(sum(len(names) - 1 for names in groups), "duplicate image")
    return f"The data has {copies}: {_listed([_listed(names, ' = ') for names in groups], '; ')}."


def _image_notes(run: Run) -> Iterator[str]:
    """How the images were understood. The run folders of earlier releases do not record this."""
    yield from run.data.get("image_notes", ())
    if run.data.get("uses_spacing") and (without := run.data["without_spacing"]):
        yield (
            f"A pixel size was assumed for {count(without, 'image')} with no spacing, but some "
            "steps or metrics use lengths in mm. The dataset's setting `spacing` gives the true "
            "size."
        )


def _data_notes(run: Run) -> Iterator[str]:
    data, repeats = run.data, count(run.record["config"]["repeats"], "repeat")
    if data["phantom"]:
        yield f"Data: {data['coverage']}, generated in place of {data['dataset']}; {repeats}."
    else:
        yield f"Data: {data['dataset']}, {data['coverage']}; {repeats}."
    yield from filter(None, [data["note"], data["stand_in"], *run.record["caveats"]])
    if not data["phantom"]:
        yield from _image_notes(run)
    if unreadable := data["unreadable"]:
        yield f"Could not be read: {count(len(unreadable), 'case')} ({_listed(unreadable)})."
    if data["duplicates"]:
        yield _duplicates_note(data["duplicates"])
    if run.classifies and not data["patients_known"]:
        yield "Images with no known patient are split as if each were one."
    if data["empty_truths"]:
        yield f"Included: {count(data['empty_truths'], 'case')} with an empty truth."


def _distance_note(run: Run) -> str:
    without, cases = run.data["without_spacing"], len(run.data["cases"])
    if without is None:
        return "hd95 is in mm, or in pixels where an image has no spacing."
    if 0 < without < cases:
        return (
            f"hd95 mixes units: it is in pixels for {count(without, 'image')} with no spacing, "
            "and in mm for the others."
        )
    return "hd95 is in pixels, as the images have no spacing." if without else "hd95 is in mm."


def _misses_note(run: Run, methods: Collection[str]) -> str:
    misses = run.rows[COMPLETE_MISS]
    if not misses.any():
        return ""
    totals = misses.groupby(run.rows["method"]).agg(["sum", "count"])
    each = ", ".join(
        f"{method} {missed:,.0f} of {count(int(scored), 'run')}"
        for method, missed, scored in totals.itertuples()
        if missed and method in methods
    )
    return each and f"Complete misses, with an empty mask where the truth is not empty: {each}."


def caveats(
    run: Run, metrics: Collection[str] | None = None, methods: Collection[str] | None = None
) -> list[str]:
    """For a table of these metrics and methods; by default, of all the run's."""
    metrics = [name for name in run.metrics if metrics is None or name in metrics]
    notes = list(_data_notes(run))
    if run.failures:
        failed = run.rows.loc[run.rows["status"] != "ok", "method"].value_counts().sort_index()
        each = ", ".join(f"{method} {number:,}" for method, number in failed.items())
        notes.append(f"Failed, with no score: {run.failures:,} of {len(run.rows):,} runs ({each}).")
    if "hd95" in metrics and not run.from_table:
        notes.append(_distance_note(run))
    against_truth = any(run.about(name)["reads_truth"] for name in metrics)
    counted = against_truth and COMPLETE_MISS in run.record["facts"]
    if counted and (misses := _misses_note(run, run.methods if methods is None else methods)):
        notes.append(misses + " Their hd95 is the image's diagonal." * ("hd95" in metrics))
    return notes


def run_obstacle(run: Run, claims: Claims) -> str:
    """Why this run cannot be compared with the paper at all; "" if it can."""
    data, paper = run.data, claims.data
    if data["phantom"]:
        return "phantom"
    differing = [key for key, value in paper.settings.items() if data["settings"].get(key) != value]
    if data["dataset"] != paper.dataset or data["stand_in"] or differing:
        return "other data"
    if len(data["cases"]) != paper.cases:
        part = "part of the data" if len(data["cases"]) < paper.cases else "other data"
        return f"{part}: {len(data['cases']):,} cases, and the paper used {paper.cases:,}"
    if changed := [k for k in run.record["changes"] if k.split(".")[0] not in _HARMLESS_CHANGES]:
        return f"other settings: {', '.join(changed)}"
    if name := run.record["reading"]:  # alone, it would pass for the verdict on the paper
        return f"other settings: the reading {name}"
    return ""
