# The lung segmentation of the FWLICM paper, which scores no mask itself. See docs/wsca_rmdl.md.
name: fwlicm_lungs
description: FWLICM, FLICM and fuzzy c-means against radiologists' lung masks, clean and noisy.

dataset: cxr_lungs

shared: {clusters: 3, keep: [outline, pixels]}

preprocess:
  - window
  - noise: {kind: [gaussian, salt_and_pepper, speckle], level: [0, 0.02, 0.1]}
  - chest_roi
  - laplacian

methods:
  fwlicm: [fwlicm, two_lungs]
  flicm: [flicm, two_lungs]
  fcm: [fcm, two_lungs]
  roi_only: [whole_region]

metrics: [dice, jaccard, sensitivity, specificity]
repeats: 1
segment: mask

tables:
  lungs:
    title: Dice of the two lungs' outlines
    metric: dice
    rows: [level, kind]
    where: {keep: outline}
  pixels:
    title: Dice of the pixels that the clustering calls dark, within those outlines
    metric: dice
    rows: [level, kind]
    where: {keep: pixels}
