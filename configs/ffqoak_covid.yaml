# Singh and Bose 2021, doi:10.1016/j.eswa.2021.115637. See docs/ffqoak.md.
name: ffqoak_covid
description: FFQOAK and its five rivals on the paper's 40 COVID-19 CT slices.

dataset:
  name: covid_ct_20
  target: infection
  slices: # Table 1: each patient's slice in sets 1 to 4
    1: [142, 118, 129, 136]
    2: [94, 106, 97, 86]
    3: [105, 81, 92, 100]
    4: [85, 71, 95, 77]
    5: [100, 76, 87, 80]
    6: [110, 87, 98, 92]
    7: [94, 113, 102, 89]
    8: [96, 120, 107, 114]
    9: [109, 90, 100, 104]
    10: [155, 179, 166, 171]

# The paper's 20 quanta and 100 epochs make 2,020 evaluations. Every search gets that many,
# and starts from the k-means result of the same repeat.
shared: {clusters: 3, budget: 2020, start: kmeans}

preprocess:
  - window: {low: -1250, high: 250}
  - wiener: {size: 3}
  - equalize

methods:
  kmc: [kmeans]
  gak: [{cluster: {optimizer: ga}}]
  psok: [{cluster: {optimizer: pso}}]
  dpsok: [{cluster: {optimizer: dpso}}]
  acok: [ant_colony]
  ffqoak:
    - cluster:
        optimizer:
          ffqoa: {quanta: 20, a: 0.1, b: 0.1, movement_factor: 0.14, alpha_max: 0.9, alpha_min: 0.2}
  exact: [exact_kmeans]
  one_cluster: [one_cluster]

# The paper does not say which cluster it scores. Ground glass lies between air and soft tissue.
postprocess:
  - select_cluster: {rank: middle}

metrics: [mse, psnr, jaccard, cc, fitness, gap, dice, jaccard_best]
repeats: 30
claims: published/ffqoak.yaml
segment: labels

tables:
  table2:
    title: "Table 2: Mean squared error"
    metric: mse
    rows: [set, patient, slice]
    published: published/ffqoak_table2.csv
  table3:
    title: "Table 3: Peak signal-to-noise ratio, in dB"
    metric: psnr
    rows: [set, patient, slice]
    published: published/ffqoak_table3.csv
  table4:
    title: "Table 4: Jaccard similarity coefficient"
    metric: jaccard
    rows: [set, patient, slice]
    published: published/ffqoak_table4.csv
  table5:
    title: "Table 5: Correlation coefficient"
    metric: cc
    rows: [set, patient, slice]
    published: published/ffqoak_table5.csv
  table6:
    title: "Table 6: Best fitness"
    metric: fitness
    rows: [set, patient, slice]
    published: published/ffqoak_table6.csv
