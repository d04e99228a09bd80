# We do not have the figures of Table 8. The paper concludes that SUFACSO outperforms most
# standard approaches, so that is what we test.
paper: Chakraborty and Mali 2022, doi:10.1016/j.asoc.2022.108528
data:
  description: MedSeg's 100 slices
  dataset: medseg
  cases: 100
floor: whole_lungs
claims:
  - source: Table 8
    metric: accuracy
    method: sufacso
    beats: [chan_vese, geodesic]
    not_comparable: &unknown we have neither the table's figures nor its rule for making a mask
  - source: Table 8
    metric: precision
    method: sufacso
    beats: [chan_vese, geodesic]
    not_comparable: *unknown
  - source: Table 8
    metric: sensitivity
    method: sufacso
    beats: [chan_vese, geodesic]
    not_comparable: *unknown
