# No paper's method: what a plain modern detector scores. See docs/labelfree-chest.md.
name: strong_ct470
description: Pretrained image features and a linear classifier detect COVID-19 in 470 CT images.

dataset: {name: covid_ct_470}

# ABCNN's shares, with each patient in one of the three parts. The validation part sets the penalty.
splits:
  holdout: {split: patient, train: 0.5, validation: 0.25}

preprocess: [window]

methods:
  both: [{image_features: {models: [facebook/dinov2-small, microsoft/resnet-50]}}, logistic]
  dinov2: [{image_features: {models: [facebook/dinov2-small]}}, logistic]
  resnet50: [{image_features: {models: [microsoft/resnet-50]}}, logistic]
  dinov2_last: [{image_features: {models: [facebook/dinov2-small], quarters: 1}}, logistic]
  resnet50_last: [{image_features: {models: [microsoft/resnet-50], quarters: 1}}, logistic]
  majority: {preprocess: [image_size], steps: [majority]}
  size_only: {preprocess: [image_size], steps: [{classify: {model: decision_tree}}]}

metrics: [accuracy, balanced_accuracy, sensitivity, specificity, f1, auc]
repeats: 10

tables:
  detection:
    title: Detection scores, with patients kept apart
    metric: [accuracy, balanced_accuracy, sensitivity, specificity, f1, auc]
    rows: method
    columns: metric
