# qseg's own method beside the papers'. See docs/labelfree-chest.md.
name: labelfree_ct
description: COVID-19 infection in MedSeg's CT slices, found without labels or trained weights.

dataset: {name: medseg}
segment: mask

preprocess:
  - window: {low: -1250, high: 250}

methods:
  qseg: {preprocess: [], steps: [lung_opacities]}  # it reads Hounsfield units as they are

  ffqoak:  # as in ffqoak_medseg.yaml
    - wiener: {size: 3}
    - equalize
    - cluster:
        clusters: 3
        budget: 2020
        start: kmeans
        optimizer:
          ffqoa: {quanta: 20, a: 0.1, b: 0.1, movement_factor: 0.14, alpha_max: 0.9, alpha_min: 0.2}
    - select_cluster: {rank: middle}
  sufacso:  # as in sufacso_contours.yaml
    - lung_field
    - watershed_superpixels
    - cluster:
        clusters: 2
        budget: 5020
        optimizer: acso
        cost: {type2_fuzzy_error: {forbid_empty: true}}
    - select_cluster: {rank: brightest}

  threshold: [lung_field, {exact_kmeans: {clusters: 2}}, {select_cluster: {rank: brightest}}]
  whole_lungs: [lung_field, whole_region]

proposed: qseg
metrics: [dice, precision, sensitivity, specificity]
repeats: 10

tables:
  overview:
    title: Overlap with the radiologist's infection masks
    metric: [dice, precision, sensitivity]
    rows: method
    columns: [metric, statistic]
    statistic: [mean, median]
