"""run.json: what was run, on which data, with which software, on what machine."""

import hashlib
import json
import os
import platform
import shlex
import subprocess
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from qseg_bench.core import registry
from qseg_bench.core.sources import PACKAGE, source_hash
from qseg_bench.datasets.duplicates import duplicates
from qseg_bench.experiment.config.binding import plain
from qseg_bench.experiment.config.schema import Config, written_name
from qseg_bench.experiment.planning.keys import library_versions
from qseg_bench.experiment.planning.pictures import staged
from qseg_bench.experiment.planning.pipeline import Variant
from qseg_bench.experiment.planning.plan import Options, Plan
from qseg_bench.experiment.storage.run_record import FORMAT
from qseg_bench.io.meaning.image_notes import CHANNELS_NOTE, COLOUR_NOTE, counted_notes


@cache
def _git_commit() -> str | None:
    """Of qseg itself: from its checkout, or from pip's record of an install from git."""
    if (PACKAGE.parent / ".git").exists():
        command = [
            "git",
            "-C",
            str(PACKAGE),
            "describe",
            "--always",
            "--dirty",
            "--abbrev=40",
            "--exclude=*",
        ]
        try:
            return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
        except OSError:
            return None
    origin = json.loads(metadata.distribution("qseg-bench").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")


def hardware() -> dict[str, Any]:
    description = Path("/proc/cpuinfo")
    lines = description.read_text().splitlines() if description.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return {
        "processor": next(models, platform.machine()),
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
    }


def _command(options: Options) -> str:
    words = ["qseg", "run", str(options.config)]
    for name in ("data", "repeats", "seed", "limit", "reading"):
        if (value := getattr(options, name)) is not None:
            words += [f"--{name}", str(value)]
    if options.methods:
        words += ["--methods", ",".join(options.methods)]
    for key, value in options.set.items():
        words += ["--set", f"{key}={json.dumps(value, default=str)}"]
    flags = {"--phantom": options.phantom, "--save-masks": options.save_masks}
    flags["--readings"] = options.readings
    return shlex.join(words + [flag for flag, is_set in flags.items() if is_set])


def _as_used(plan: Plan, notes: list[str]) -> list[str]:
    """An image's notes. Whether its colours became grey depends on the methods."""
    keeping = {variant.keeps_colour for variant in plan.variants}
    colour = COLOUR_NOTE if keeping == {False} else CHANNELS_NOTE
    colour += " by some methods, and converted to grey by others" * (len(keeping) > 1)
    return [colour if note == COLOUR_NOTE else note for note in notes]


def _data(plan: Plan, facts: Mapping[str, dict[str, Any] | None]) -> dict[str, Any]:
    collection, phantom = plan.collection, plan.options.phantom
    read = {name: each for name, each in facts.items() if each}
    classes = {
        case.name: {None: "", True: "+", False: "-"}[case.positive] for case in collection.cases
    }
    digests = {name: each["digest"] + classes[name] for name, each in read.items()}
    coverage = f"{len(read)} of {max(collection.total, len(facts))} {collection.unit}"
    return {
        "dataset": plan.dataset.name,
        "settings": plain(plan.dataset.settings),
        "phantom": phantom,
        "stand_in": collection.stand_in,
        "note": plan.note,
        "coverage": f"{len(read)} phantom {collection.unit}" if phantom else coverage,
        "patients_known": all(case.patient is not None for case in collection.cases),
        "empty_truths": sum(each["empty_truth"] for each in read.values()),
        "without_spacing": sum(not each["spacing"] for each in read.values()),
        "uses_spacing": any(v.uses_spacing or v.measures_volumes for v in plan.variants),
        "image_notes": counted_notes(_as_used(plan, each["notes"]) for each in read.values()),
        "duplicates": duplicates({name: each["image"] for name, each in read.items()}),
        "unreadable": [name for name in facts if name not in read],
        "fingerprint": hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()[:16],
        "cases": digests,
    }


def _objective(config: Config, variant: Variant) -> dict[str, str]:
    """The name and direction of the variant's cost. Curves of one name share a plot."""
    searches = [
        s.choice for s in variant.steps if "search" in s.outputs and s.choice.name != "paint"
    ]
    if not searches:
        return {"cost": "", "better": "lower"}
    choice = searches[-1].settings.get("cost", searches[-1])
    cost = choice.component.minimises or choice.name
    seen = [s.choice.name for s in variant.steps if s.output == "scan"]
    if seen != [written_name(each) for each in config.preprocess]:
        cost += f" after {seen[-1] if seen else 'no step'}"
    return {"cost": cost, "better": choice.component.better or "lower"}


def _methods(plan: Plan) -> dict[str, Any]:
    methods: dict[str, Any] = {}
    for variant in plan.variants:
        entry = methods.setdefault(variant.method, {"uses_truth": False, "variants": []})
        entry["uses_truth"] |= variant.uses_truth
        steps = [plain(step.choice) for step in variant.all_steps]
        entry["variants"].append(
            {"point": variant.point, "steps": steps} | _objective(plan.config, variant)
        )
    return methods


def _caveats(plan: Plan) -> list[str]:
    choices = [step.choice for variant in plan.variants for step in variant.all_steps]
    notes = [c.component.caveat(c.settings) for c in choices if c.component.caveat]
    if supervised := dict.fromkeys(v.method for v in plan.variants if v.is_supervised):
        unit = "cases" if plan.collection.cases[0].patient is None else "patients"
        notes.append(f"Trained on other {unit}' masks: {', '.join(supervised)}.")
    if name := plan.options.reading:
        reading = plan.config.readings[name]
        notes.append(f"Under the reading {reading.label(name)}: {reading.why}")
    return [note for note in dict.fromkeys(notes) if note]


def _metric(name: str) -> dict[str, Any]:
    metric = registry.resolve("metric", name)
    return {
        "better": metric.better,
        "limits": list(metric.limits),
        "chosen_by_truth": metric.chosen_by_truth,
        "reads_truth": "truth" in metric.inputs,
        "description": metric.docstring.summary,
    }


def make_record(plan: Plan, facts: Mapping[str, dict[str, Any] | None]) -> dict[str, Any]:
    """The content of run.json. `facts` describes each case; it is None for an unreadable one."""
    labels = [*(v.point for v in plan.variants), *(c.attributes for c in plan.collection.cases)]
    text = {name for each in labels for name, value in each.items() if isinstance(value, str)}
    case, variant = staged(plan)
    return {
        "format": FORMAT,
        "versions": {
            "qseg": metadata.version("qseg-bench"),
            "python": platform.python_version(),
            **library_versions(),
        },
        "git_commit": _git_commit(),
        "source_hash": source_hash(),
        "plugins": {each.script.path.name: each.digest for each in registry.plugins},
        "hardware": hardware(),
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": _command(plan.options),
        "command_without_data": _command(replace(plan.options, data=None)),
        "changes": [key.lower() for key in plan.options.set],
        "reading": plan.options.reading,
        "readings": list(plan.config.readings) if plan.options.readings else [],
        "stages": {"case": case.name, "method": variant.method},
        "config": plan.config.model_dump(mode="json"),
        "methods": _methods(plan),
        "metrics": {name: _metric(name) for name in plan.config.metrics},
        "facts": plan.facts,
        "has_levels": plan.has_levels,
        "holds_functions": plan.holds_functions,
        "grid": plan.grid,
        "attributes": plan.attributes,
        "text_columns": [name for name in plan.grid + plan.attributes if name in text],
        "data": _data(plan, facts),
        "caveats": _caveats(plan),
        "published": plan.published,
        "claims": plan.claims and plan.claims.model_dump(mode="json"),
    }
