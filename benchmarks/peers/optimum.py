"""Otsu's four best thresholds, with PSNR, SSIM and FSIM: optimum.py IMAGE..."""

import sys
from pathlib import Path

import numpy as np
from skimage.filters import threshold_multiotsu
from skimage.io import imread

from benchmarks.peers.common import write_scores
from benchmarks.peers.image_quality import painted, qualities


def one_image(path):
    image = imread(path)
    result = painted(image, threshold_multiotsu(image, 5) + 1)
    return [{"image": Path(path).stem} | qualities(np.float64(image), result)]


if __name__ == "__main__":
    write_scores(one_image, sys.argv[1:])
