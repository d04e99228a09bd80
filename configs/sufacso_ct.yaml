# Chakraborty and Mali 2022, doi:10.1016/j.asoc.2022.108528, Tables 4-7. See docs/sufacso.md.
name: sufacso_ct
description: SUFACSO and its four rivals by four validity indices, on MedSeg's COVID-19 CT slices.

# The paper's 300 images were not released.
dataset: {name: medseg}

# 20 cells and 100 generations make 5,020 evaluations. Every search gets that many, of the same
# cost. To search for an index itself: --set shared.cost=dunn
shared:
  clusters: [3, 5, 7, 9]
  cost: {type2_fuzzy_error: {fuzzifier: 2, forbid_empty: true}}
  budget: 5020

preprocess:
  - window: {low: -1250, high: 250}
  - watershed_superpixels: {sigma: 1, min_radius: 3, min_change: 0.0001}

methods:
  ga: [{cluster: {optimizer: ga}}]
  pso: [{cluster: {optimizer: pso}}]
  bat: [{cluster: {optimizer: improved_bat}}]
  cuckoo: [{cluster: {optimizer: cuckoo}}]
  sufacso: [{cluster: {optimizer: {acso: {cells: 20}}}}]

  # The classic iterations, the ceiling for beta and the floor, all on the same superpixels.
  fcm: [fcm]
  type2_fcm: [type2_fcm]
  exact: [exact_kmeans]
  one_cluster: [one_cluster]

  # Other superpixels, and none. Their dunn and fitness are on scales of their own.
  sufacso_slic:
    preprocess: [window, {slic: {segments: 400}}]
    steps: [{cluster: {optimizer: acso}}]
  sufacso_pixels:
    preprocess: [window]
    steps: [{cluster: {optimizer: acso}}]

metrics: [davies_bouldin, xie_beni, dunn, beta, fitness, empty_clusters]
repeats: 10
claims: published/sufacso_ct.yaml
segment: labels

tables:
  table4:
    title: "Table 4: Davies-Bouldin index"
    metric: davies_bouldin
    rows: [case, method]
    columns: [clusters]
    methods: &compared [ga, pso, bat, cuckoo, sufacso]
  table5:
    title: "Table 5: Xie-Beni index"
    metric: xie_beni
    rows: [case, method]
    columns: [clusters]
    methods: *compared
  table6:
    title: "Table 6: Dunn index, over the superpixels' means"
    metric: dunn
    rows: [case, method]
    columns: [clusters]
    methods: *compared
  table7:
    title: "Table 7: Beta index"
    metric: beta
    rows: [case, method]
    columns: [clusters]
    methods: *compared
  averages:
    title: Averages of Tables 4-7
    metric: &indices [davies_bouldin, xie_beni, dunn, beta]
    rows: [metric, clusters]
    methods: *compared
  medians:
    title: Medians of Tables 4-7, which a few coinciding centres do not sway
    metric: *indices
    rows: [metric, clusters]
    methods: *compared
    statistic: median
  wins:
    title: Best average, out of 4 indices times 4 cluster counts
    metric: *indices
    methods: *compared
    statistic: wins
  superpixels:
    title: Medians with watershed superpixels, SLIC and none, all measured over pixels
    metric: [davies_bouldin, xie_beni, beta]
    rows: [metric, clusters]
    methods: [sufacso, sufacso_slic, sufacso_pixels]
    statistic: median
