# These figures are in the paper's abstract and text. We do not have the cells of its tables.
paper: Chakraborty and Mali 2022, doi:10.1016/j.asoc.2022.108528
data:
  description: 300 CT images that were not released
  cases: 300
floor: one_cluster
claims:
  - {source: Abstract, metric: xie_beni, method: sufacso, where: {clusters: 3}, value: 1.709792}
  - {source: Abstract, metric: xie_beni, method: sufacso, where: {clusters: 5}, value: 1.473037}
  - {source: Abstract, metric: xie_beni, method: sufacso, where: {clusters: 7}, value: 1.752433}
  - {source: Abstract, metric: xie_beni, method: sufacso, where: {clusters: 9}, value: 1.709912}
  - {source: Abstract, metric: xie_beni, method: sufacso, beats: [ga, pso, bat, cuckoo]}
  - source: Tables 4-7
    metric: [davies_bouldin, xie_beni, dunn, beta]
    method: sufacso
    statistic: wins
    among: [ga, pso, bat, cuckoo]
    value: 11
