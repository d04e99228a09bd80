# Darwish, Abu Shaheen and Elzoghabi 2023, doi:10.3390/bioengineering10070819. See docs/qda.md.
name: qda_figshare
description: The quantum dragonfly algorithm with level sets on figshare's T1 slices, by tumour type and plane.

dataset: figshare

shared: {clusters: 4, budget: 4000, start: kmeans}

preprocess: [strip_skull, stretch, diffuse, keep_guide, equalize]

methods:
  qda:
    - cluster: {optimizer: qda}
    - &tumour {select_cluster: {rank: brightest}}
  kmeans: [kmeans, *tumour]
  dragonfly: [{cluster: {optimizer: dragonfly}}, *tumour]
  exact: [exact_kmeans, *tumour]
  empty: {steps: [empty_mask], postprocess: []}

postprocess:
  - first_contour
  - fast_march
  - level_set
  - fill

metrics: [dice, hd95, accuracy, sensitivity, precision, specificity, gap, iterations]
repeats: 3
claims: published/qda_figshare.yaml

tables:
  overview:
    title: Dice and HD95 (mm) of every method
    metric: [dice, hd95]
    rows: method
    columns: [metric, statistic]
    statistic: [mean, median]
  table6:
    title: "Table 6: Dice by tumour type and plane"
    methods: [qda]
    metric: dice
    rows: [method, tumour]
    columns: plane
    published: published/qda_table6.csv
