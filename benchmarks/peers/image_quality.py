"""A thresholded image and its PSNR, SSIM and FSIM, by scikit-image and piq."""

import importlib
import importlib.util
import sys

import numpy as np
import torch
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

# piq's own start imports torchvision, which its FSIM does not use.
sys.modules.setdefault("piq", importlib.util.module_from_spec(importlib.util.find_spec("piq")))
torch.set_num_threads(1)


def painted(image, firsts):
    """Each class at its mean. `firsts` holds the lowest level of each class but the darkest."""
    labels, counts = (
        np.searchsorted(firsts, np.arange(256), "right"),
        np.bincount(image.ravel(), minlength=256),
    )
    means = np.bincount(labels, counts * np.arange(256)) / np.bincount(labels, counts).clip(1)
    return means[labels][image]


def qualities(image, result):
    x, y = (torch.tensor(each, dtype=torch.float32)[None, None] for each in (image, result))
    fsim = importlib.import_module("piq.fsim").fsim
    return {
        "psnr": peak_signal_noise_ratio(image, result, data_range=255),
        "ssim": structural_similarity(image, result, data_range=255),
        "fsim": float(fsim(x, y, data_range=255, chromatic=False)),
    }
