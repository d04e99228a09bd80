"""What a reader must know before trusting a run's numbers. Every table carries it."""

from qseg_bench.experiment.run_folder import Run

TRUTH_MARK = "*"
TRUTH_NOTE = f"{TRUTH_MARK} Chosen with the truth: an upper bound, not a fair score."


def method_label(run: Run, method: str) -> str:
    return method + TRUTH_MARK * run.uses_truth(method)


def metric_label(run: Run, metric: str) -> str:
    return metric + TRUTH_MARK * run.about(metric)["chosen_by_truth"]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def caveats(run: Run) -> list[str]:
    data, repeats = run.data, count(run.record["config"]["repeats"], "repeat")
    if data["phantom"]:
        notes = [f"Data: {data['coverage']}, not {data['dataset']}'s real scans; {repeats}."]
    else:
        notes = [f"Data: {data['dataset']}, {data['coverage']}; {repeats}."]
    if data["stand_in"]:
        notes.append(data["stand_in"])
    if data["empty_truths"]:
        notes.append(f"Included: {count(data['empty_truths'], 'case')} with an empty truth.")
    if run.failures:
        failed = run.rows.loc[run.rows["status"] != "ok", "method"].value_counts().sort_index()
        each = ", ".join(f"{method} {number:,}" for method, number in failed.items())
        notes.append(f"Failed, with no score: {run.failures:,} of {len(run.rows):,} runs ({each}).")
    return notes
