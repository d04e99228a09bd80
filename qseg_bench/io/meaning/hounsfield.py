"""Recognising CT by its grey levels: air lies at -1000 Hounsfield units (HU), and water at 0.

Each function takes a sample of an image's pixels, and judges by shares of it. So a few stray
pixels decide nothing.
"""

import math

import numpy as np

LOWEST_MEASURED = -1500  # HU; noise in air stays above this, and scanners' padding lies below it
_SAMPLE_SIZE = 100_000

# What files add to HU, to avoid negative numbers
_SMALL_OFFSET, _LARGE_OFFSET = 1024, 32768
_SHIFTED_PADDING = (-2000 + _SMALL_OFFSET, -2048 + _SMALL_OFFSET)  # it lies where air does

# Bands of the Hounsfield scale
_SCALE = (LOWEST_MEASURED, 3100)
_GAS = (-1400, -600)  # air and aerated lung, down to the lower end of a lung window
_AIR = (-1050, -750)
_PARTLY_AIR = (-600, -200)
_BODY = (-400, math.inf)
_NEAR_WATER = (-200, 300)  # soft tissue, enhanced organs and spongy bone
_SOFT_TISSUE = (-140, 110)
_FAT, _BETWEEN, _MUSCLE = (-140, -60), (-60, 20), (20, 100)
_AROUND_SOFT_TISSUE = (-390, 360)  # three times as wide as soft tissue
_LIGHTER_THAN_FAT = (-700, -140)

_RIPPLE = 10  # interpolation leaves ripples of this size in a background of 0
_WINDOWED = (-_RIPPLE, 255 + _RIPPLE)  # it also holds fractions and z-scores

# Shares of the pixels
_NEARLY_ALL, _MOST, _MUCH, _FEW, _TRACE = 0.95, 0.8, 0.1, 0.05, 0.001
_MIN_GAS_PIXELS = 10

_MIN_TISSUE = 0.25  # the share of the body that is near water
_MIN_PEAK = 1.5  # how many times more pixels a peak has than the band that it is compared with
_MIN_SHARPNESS = 0.75  # the share of the band around soft tissue that is soft tissue
_MAX_LIGHTER = 0.25  # pixels that are lighter than fat, for each pixel of soft tissue
_MIN_FAT = 0.03  # the share of soft tissue that is fat, and also the share that is muscle


def sampling_step(pixels: int) -> int:
    """The distance between the sampled pixels of an image that has this many pixels."""
    step = math.ceil(pixels / _SAMPLE_SIZE)
    while math.gcd(step, pixels) > 1:  # or else the same columns are picked in every row
        step += 1
    return step


def pixel_sample(image: np.ndarray, region: np.ndarray | None = None) -> np.ndarray:
    """Evenly spread pixels of the image, or of its region."""
    step = sampling_step(image.size)
    sample = image.ravel()[::step].astype(np.float32)
    if region is not None and (inside := region.ravel()[::step]).any():
        return sample[inside]
    return sample


def offset_if_ct(values: np.ndarray) -> int | None:
    """Judge whether an image of unknown modality is CT in Hounsfield units.

    Parameters
    ----------
    values
        The result of `pixel_sample`.

    Returns
    -------
    int or None
        The stored value of 0 HU, or None if the grey levels are not those of CT.
    """
    if _shows_air_and_tissue(values - _LARGE_OFFSET):
        return _LARGE_OFFSET
    if _shows_shifted_ct(values):
        return _SMALL_OFFSET
    return 0 if _shows_air_and_tissue(values) else None


def offset_of_ct(values: np.ndarray) -> int | None:
    """Find the Hounsfield scale of an image that is known to be CT.

    Parameters
    ----------
    values
        The result of `pixel_sample`.

    Returns
    -------
    int or None
        The stored value of 0 HU, or None if the image has been windowed or normalised.
    """
    if (offset := offset_if_ct(values)) is not None:
        return offset
    if _share(values, _WINDOWED) > _NEARLY_ALL:
        return None
    if _share(_measured(values - _LARGE_OFFSET), _NEAR_WATER) > _MUCH:
        return _LARGE_OFFSET
    hu = _shifted_to_hu(values)
    if _share(hu, _NEAR_WATER) > _MIN_TISSUE and _has_fat_and_muscle(hu):
        return _SMALL_OFFSET
    return 0 if _share(_measured(values), _SCALE) > 0.5 else None


def _shows_air_and_tissue(values: np.ndarray) -> bool:
    """Whether values in HU have gas near -1000, and tissue near 0."""
    hu = _measured(values)
    unmasked = _without_blank(hu)
    if _count(unmasked, _GAS) > max(_MOST * unmasked.size, _MIN_GAS_PIXELS):  # masked lungs
        return True
    has_much_gas = _share(hu, _GAS) > _MUCH
    hu = hu if has_much_gas else unmasked  # beside much gas, zeros may be water
    gas, tissue = _count(hu, _GAS), _count(hu, _NEAR_WATER)
    # The negative tail of an MRI only falls, and a subtraction image is symmetric about 0.
    has_two_peaks = min(gas, tissue / _MIN_PEAK) > _count(hu, _PARTLY_AIR)
    is_lopsided = has_much_gas and gas > _MIN_PEAK * _count(-hu, _GAS)
    has_gas = gas > max(_TRACE * hu.size, _MIN_GAS_PIXELS) and (has_two_peaks or is_lopsided)
    return has_gas and _fits_scale(hu)


def _shows_shifted_ct(values: np.ndarray) -> bool:
    """Whether the values are HU + 1024.

    An MRI can have its background near 0 and its tissue near 1024 too. But its tissue spreads
    widely, while that of CT keeps to a narrow band, with its peak at fat or at muscle.
    """
    hu = _shifted_to_hu(values)
    tissue = _count(hu, _SOFT_TISSUE)
    has_flat_ground = hu.size < (1 - _MUCH) * values.size  # as a stripped brain has
    return (
        _fits_scale(hu)
        and _share(hu, _AIR) > _MUCH
        and tissue > _MIN_SHARPNESS * _count(hu, _AROUND_SOFT_TISSUE)
        and max(_count(hu, _FAT), _count(hu, _MUSCLE)) > _count(hu, _BETWEEN)
        and _count(hu, _LIGHTER_THAN_FAT) < _MAX_LIGHTER * tissue
        and (_has_fat_and_muscle(hu) or not has_flat_ground)
    )


def _shifted_to_hu(values: np.ndarray) -> np.ndarray:
    """The measured values, taken as HU + 1024. It is empty if they hold air as they are."""
    if _share(values[~np.isin(values, _SHIFTED_PADDING)], _GAS) > _FEW:
        return values[:0]
    return _measured(_without_blank(values) - _SMALL_OFFSET)


def _fits_scale(hu: np.ndarray) -> bool:
    """Whether much of the body is near water, and hardly anything lies off the scale."""
    has_tissue = _count(hu, _NEAR_WATER) > _MIN_TISSUE * _count(hu, _BODY)
    return has_tissue and _share(hu, _SCALE) > _NEARLY_ALL


def _has_fat_and_muscle(hu: np.ndarray) -> bool:
    return min(_count(hu, _FAT), _count(hu, _MUSCLE)) > _MIN_FAT * _count(hu, _SOFT_TISSUE)


def _measured(hu: np.ndarray) -> np.ndarray:
    """The values that cannot be padding. If they are few, none: they are only a bright tail."""
    measured = hu[hu > LOWEST_MEASURED]
    return measured if measured.size > _FEW * hu.size else hu[:0]


def _without_blank(values: np.ndarray) -> np.ndarray:
    """The values without a background of 0, as around a stripped brain or masked lungs."""
    return values[abs(values) > _RIPPLE] if _share(values, (-0.5, 0.5)) > _MUCH else values


def _count(values: np.ndarray, band: tuple[float, float]) -> int:
    return int(np.count_nonzero((values >= band[0]) & (values < band[1])))


def _share(values: np.ndarray, band: tuple[float, float]) -> float:
    return _count(values, band) / max(values.size, 1)
