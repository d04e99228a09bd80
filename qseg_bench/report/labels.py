"""Methods, metrics and columns as papers write them. A name that is not listed stays as it is."""

import re
from collections.abc import Mapping
from typing import Any

from qseg_bench.analysis.caveats import TRUTH_MARK
from qseg_bench.experiment.storage.run_folder import Run

Labels = Mapping[str, str]  # by the name in the config

_CAPITALS = (
    "abc abcnn aco acok acso ann auc ba bfo cc da dcnn de dnn dpso dpsok fcm ffqoa ffqoak flicm "
    "fsim fwlicm ga gak gwo hd95 hho kmc mae mape mlp mse npv pso psok qabc qda qpso rmse rnn sca "
    "sma ssim sufacso svm wca woa wsca f1"
)
_WORDS = (
    "accuracy balanced_accuracy bat beta budget clown_fish clusters connections cost "
    "cross_entropy cuckoo decision_tree dice dimensions dragonfly dunn empty empty_clusters "
    "evaluations evaluations_to_converge evaluations_to_solve even_centres exact features fitness "
    "improved_bat iterations jaccard kapur kittler majority masi no_clustering noise "
    "objective one_cluster otsu precision random_forest random_search restarted_lloyd sensitivity "
    "size_only specificity symmetry threshold thresholds tsallis whole_lung whole_lungs "
    "lesions_found lesions_missed lesions_invented volume volume_error absolute_volume_error "
    "squared_error cluster_agreement edge_weighted balanced_dice "
    "case patient method metric statistic mean median count wins tied repeats source claim "
    "published verdict reason reading holds why place bound distance image value "
    "against ties losses"
)
_KNOWN = {
    **{name: name.upper() for name in _CAPITALS.split()},
    **{name: name.replace("_", " ").capitalize() for name in _WORDS.split()},
    **{f"abcnn_{name}": f"ABCNN-{name.upper()}" for name in ("rp", "lm", "gd")},
    **{f"abcnn_{name}_all": f"ABCNN-{name.upper()}, all features" for name in ("rp", "lm", "gd")},
    "acor": "ACOR",
    "adam_rmdl": "Adam-RMDL",
    "adam_wsca_rmdl": "Adam-WSCA-RMDL",
    "chan_vese": "Chan-Vese",
    "cmaes": "CMA-ES",
    "davies_bouldin": "Davies-Bouldin",
    "gap": "Gap to the optimum",
    "jaccard_best": "Jaccard of the best cluster",
    "jaccard_ceiling": "Highest possible Jaccard",
    "kapur_2d": "Kapur 2-D",
    "kmeans": "k-means",
    "log_gap": "log10 of the gap",
    "lshade": "L-SHADE",
    "max": "Highest",
    "min": "Lowest",
    "naive_bayes": "Naive Bayes",
    "pretrained_svm": "Pretrained SVM",
    "psnr": "PSNR (dB)",
    "q1": "Lower quartile",
    "q3": "Upper quartile",
    "renyi": "Rényi",
    "renyi_2d": "Rényi 2-D",
    "seconds": "Time (s)",
    "solved": "Share solved",
    "std": "Standard deviation",
    "type2_fcm": "Type-2 FCM",
    "wsca_rmdl": "WSCA-RMDL",
    "xie_beni": "Xie-Beni",
}
# The columns of comparisons and claims. A heading with two parts stands under a shared first part.
_COLUMNS = {
    "baseline": ("Trivial baseline",),
    "claims_that_hold": ("Claims that hold",),
    "difference": ("Method minus against",),
    "effect": ("Rank-biserial correlation",),
    "finding": ("Finding on our data",),
    "high": ("95% interval", "to"),
    "highest": ("Ours over all readings", "highest"),
    "holds_under": ("Readings under which it holds",),
    "low": ("95% interval", "from"),
    "lowest": ("Ours over all readings", "lowest"),
    "mean_rank": ("Mean rank",),
    "nearest": ("Nearest reading",),
    "of": ("Out of",),
    "on_this_data": ("Verdict if this were the paper's data",),
    "optimum": ("Optimum",),
    "ours": ("Ours",),
    "p_holm": ("p after Holm's correction",),
    "ranked_first": ("Share of resamples won",),
}


def labels_of(*runs: Run) -> dict[str, str]:
    """The label of each of the runs' methods and metrics, and the config's own labels."""
    usual = {name: _KNOWN.get(name, name) for run in runs for name in run.methods + run.metrics}
    return usual | {name: text for r in runs for name, text in r.record["config"]["labels"].items()}


def label(name: Any, labels: Labels) -> str:
    """The label of a name. The mark for the use of the truth, and what follows an @, are kept."""
    if (text := str(name)) in labels:
        return labels[text]
    bare = re.split(rf"@| \(|{re.escape(TRUTH_MARK)}$", text, maxsplit=1)[0]
    return labels.get(bare, _KNOWN.get(bare, bare)) + text[len(bare) :]


def heading(column: str, labels: Labels) -> tuple[str, ...]:
    """The heading of a column, from the top down."""
    return _COLUMNS[column] if column in _COLUMNS.keys() - labels else (label(column, labels),)


def labelled_words(text: str, labels: Labels) -> str:
    """A text such as a claim, with the label in place of each name of a method or a metric."""
    return re.sub(r"\w+", lambda word: labels.get(word[0], word[0]), text)


def method_text(run: Run, method: str) -> str:
    """The method's label, marked if it uses the truth."""
    return label(method, labels_of(run)) + TRUTH_MARK * run.uses_truth(method)


def metric_text(run: Run, metric: str) -> str:
    """The metric's label, marked if the truth chooses what is scored."""
    return label(metric, labels_of(run)) + TRUTH_MARK * run.about(metric)["chosen_by_truth"]


def point_text(point: Mapping[str, Any], labels: Labels) -> str:
    """A grid point in words, as in "Otsu, 4 thresholds"."""

    def words(name: str, value: Any) -> str:
        if name == "cost":
            return label(value, labels)
        if name in ("thresholds", "clusters", "dimensions", "levels"):
            return f"{value} {name.removesuffix('s' * (value == 1))}"
        return f"{labels.get(name, name.replace('_', ' '))} = {value}"

    return ", ".join(words(name, point[name]) for name in sorted(point, key="cost".__ne__))
