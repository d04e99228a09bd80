"""How well a clustering's centres stand for the image that was clustered."""

import math

import numpy as np

from qseg_bench.clustering.exact import least_squared_error
from qseg_bench.clustering.result import Clustering
from qseg_bench.imaging.superpixels import grey_levels, hidden_error
from qseg_bench.metrics.definition import metric

__all__ = ["fitness", "gap", "mse", "psnr"]

_ROUNDING = 1e-12


@metric("lower")
def mse(clustering: Clustering) -> float:
    """Mean squared difference between each pixel and its centre."""
    histogram = clustering.histogram
    return (clustering.squared_error + hidden_error(histogram)) / histogram.pixels


@metric("higher")
def psnr(clustering: Clustering) -> float:
    """10 log10(peak^2 / MSE), in dB. The peak is 255 for 8-bit images, else their range."""
    grey = grey_levels(clustering.histogram)
    peak = 255 if grey.codes.dtype == np.uint8 else grey.values[-1] - grey.values[0]
    error = mse(clustering)
    return 10 * math.log10(peak**2 / error) if error else math.inf


@metric("lower")
def fitness(clustering: Clustering) -> float:
    """The cost that the method minimised; for k-means, the sum of squared errors."""
    return clustering.fitness


@metric("lower")
def gap(clustering: Clustering) -> float:
    """(cost - optimum) / optimum for the k-means cost; the cost itself where the optimum is 0."""
    least = least_squared_error(clustering.histogram, clustering.centres.size)
    excess = (clustering.squared_error - least) / (least or 1)
    return 0.0 if abs(excess) < _ROUNDING else excess
