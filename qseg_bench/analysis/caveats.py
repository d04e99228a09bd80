"""What a reader must know before trusting a run's numbers. Every table carries it."""

from collections.abc import Iterable

from qseg_bench.experiment.run_folder import Run

TRUTH_MARK = "*"
TRUTH_NOTE = f"{TRUTH_MARK} Chosen with the truth: an upper bound, not a fair score."


def method_label(run: Run, method: str) -> str:
    return method + TRUTH_MARK * run.uses_truth(method)


def metric_label(run: Run, metric: str) -> str:
    return metric + TRUTH_MARK * run.about(metric)["chosen_by_truth"]


def phantom_mark(run: Run) -> str:
    return " (phantom)" * run.data["phantom"]


def truth_note(run: Run, methods: Iterable[str], metrics: Iterable[str]) -> list[str]:
    marked = any(map(run.uses_truth, methods)) or any(
        run.about(m)["chosen_by_truth"] for m in metrics
    )
    return [TRUTH_NOTE] if marked else []


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def caveats(run: Run) -> list[str]:
    data, repeats = run.data, count(run.record["config"]["repeats"], "repeat")
    if data["phantom"]:
        notes = [f"Data: {data['coverage']}, generated in place of {data['dataset']}; {repeats}."]
    else:
        notes = [f"Data: {data['dataset']}, {data['coverage']}; {repeats}."]
    if data["stand_in"]:
        notes.append(data["stand_in"])
    notes += run.record["caveats"]
    if data["unreadable"]:
        named = ", ".join(data["unreadable"][:5]) + ", ..." * (len(data["unreadable"]) > 5)
        notes.append(f"Could not be read: {count(len(data['unreadable']), 'case')} ({named}).")
    if run.classifies and not data["patients_known"]:
        notes.append("Images with no known patient are split as if each were one.")
    if data["empty_truths"]:
        notes.append(f"Included: {count(data['empty_truths'], 'case')} with an empty truth.")
    if run.failures:
        failed = run.rows.loc[run.rows["status"] != "ok", "method"].value_counts().sort_index()
        each = ", ".join(f"{method} {number:,}" for method, number in failed.items())
        notes.append(f"Failed, with no score: {run.failures:,} of {len(run.rows):,} runs ({each}).")
    return notes
