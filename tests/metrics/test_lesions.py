import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.measure import label
from support import qseg, write_config, write_folder

import qseg_bench
from qseg_bench.core.scan import Mask, Scan
from qseg_bench.metrics import lesions


def test_volumes_by_hand():
    truth = np.zeros((4, 10, 10), bool)
    truth[:2] = True
    mask, scan = Mask(truth & (np.arange(10) < 3)), Scan(truth, (5.0, 2.0, 1.0))
    assert lesions.volume(mask, scan) == pytest.approx(0.6)  # 60 voxels of 10 mm³
    assert lesions.volume_error(mask, truth, scan) == pytest.approx(-1.4)
    assert lesions.absolute_volume_error(mask, truth, scan) == pytest.approx(1.4)
    assert lesions.volume(Mask(truth[0]), Scan(truth[0], (2.0, 1.0))) == pytest.approx(2)  # cm²


@given(st.integers(0, 999), st.sampled_from([(9, 11), (4, 6, 7)]), st.sampled_from([0, 0.05, 0.2]))
def test_lesions_are_counted_as_a_loop_over_scikit_images_regions_does(seed, shape, density):
    rng = np.random.default_rng(seed)
    predicted, truth = rng.random(shape) < density, rng.random(shape) < 0.1

    def overlaps(mask, other):
        numbers = label(mask)
        return [other[numbers == n].any() for n in range(1, numbers.max() + 1)]

    mask = Mask(predicted)
    assert lesions.lesions_found(mask, truth) == overlaps(truth, predicted).count(True)
    assert lesions.lesions_missed(mask, truth) == overlaps(truth, predicted).count(False)
    assert lesions.lesions_invented(mask, truth) == overlaps(predicted, truth).count(False)


def test_no_method_is_best_in_a_metric_without_a_direction(capsys):
    write_folder(list("abcdefg"))
    methods = {
        rank: ["exact_kmeans", {"select_cluster": {"rank": rank}}] for rank in ("darkest", "middle")
    }
    tables = {"sizes": {"metric": ["volume", "dice"], "rows": "method", "columns": "metric"}}
    config = write_config(
        methods=methods, postprocess=[], metrics=["volume", "dice"], tables=tables
    )
    assert qseg("run", config, "--out", "run", "--jobs", 1) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "so no method is ranked" in said
    assert "best mean" not in said
    assert Path("run/tables/sizes.tex").read_text().count("bf") == 1  # the best Dice

    verdicts = qseg_bench.compare("run", against="middle")["verdict"].dropna()
    assert verdicts.tolist() == ["higher"]
    assert qseg("compare", "run", "--per-case") == 2
    assert qseg("report", "run", "--paper") == 0

    assert qseg("check", "run", "--baseline", "baseline.json", "--update") == 0
    baseline = json.loads(Path("baseline.json").read_text())
    baseline["scores"]["middle"]["volume"] *= 2
    Path("baseline.json").write_text(json.dumps(baseline))
    capsys.readouterr()
    assert qseg("check", "run", "--baseline", "baseline.json") == 1
    assert " lower" in capsys.readouterr().out
    assert pd.read_csv("run/runs.csv")["volume"].min() > 0
