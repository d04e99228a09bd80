# The FWLICM paper's Tables 2-9, at its own sizes. This needs a cluster. See docs/wsca_rmdl.md.
name: wsca_rmdl_paper
description: The WSCA-trained RMDL ensemble and five rivals on chest X-rays, at the paper's sizes.

dataset: deepcovid

splits:
  - holdout: {train: [0.4, 0.5, 0.6, 0.7, 0.8, 0.9], validation: 0.15, validate_within_train: true}
  - kfold: {folds: [4, 5, 6, 7, 8, 9], validation: 0.15}

# Every network reads the same lung image. `epochs` picks from the `checkpoints` of one training.
shared:
  side: 64
  checkpoints: [20, 40, 60, 80, 100]
  epochs: [20, 40, 60, 80, 100]
  subset: 256
  batch: 128
  optimizer: {wsca: {population: 10}}
  # Table 1's 8, 10 and 5 layers are the upper limits in RMDL's own code; the rest is from there.
  networks: 3
  dnn_layers: [1, 8]
  dnn_units: [128, 1024]
  cnn_layers: [3, 10]
  cnn_filters: [128, 512]
  rnn_layers: [1, 5]
  rnn_units: [32, 128]

preprocess:
  - resize: {pixels: 320}
  - window
  - chest_roi
  - laplacian
  - fwlicm: {clusters: 3}
  - two_lungs

methods:
  pretrained_svm:
    - pretrained_features: {model: microsoft/resnet-50, enlarged: 224}
    - classify: {model: svm, balanced: true}
  dnn:
    - lung_image
    - network: {architecture: darknet, widths: [16, 32, 64, 128, 256]}
    - train_by_adam
    - checkpoint
    - vote
  mlp:
    - lung_image
    - network: {architecture: dense, widths: [512, 256, 128]}
    - train_by_adam
    - checkpoint
    - vote
  rnn:
    - lung_image
    - network: {architecture: lstm, widths: [128, 128]}
    - train_by_adam
    - checkpoint
    - vote
  dcnn:
    - lung_image
    - network: {architecture: densenet, widths: [64, 64, 128, 128, 256]}
    - train_by_adam
    - checkpoint
    - vote
  wsca_rmdl: [lung_image, rmdl, train_by_search, checkpoint, vote]
  adam_rmdl: [lung_image, rmdl, train_by_adam, checkpoint, vote]
  adam_wsca_rmdl: [lung_image, rmdl, train_by_adam, checkpoint, refine_outputs, vote]
  majority: {preprocess: [image_size], steps: [majority]}
  size_only: {preprocess: [image_size], steps: [{classify: {model: decision_tree}}]}

metrics: [balanced_accuracy, auc, accuracy, sensitivity, specificity, dice]
repeats: 1
claims: published/wsca_rmdl.yaml

tables:
  table2:
    title: "Table 2: RMDL by training share and epochs"
    metric: [accuracy, sensitivity, specificity, dice, balanced_accuracy, auc]
    methods: [wsca_rmdl, adam_rmdl, adam_wsca_rmdl]
    where: {scheme: holdout}
    rows: [method, metric, train]
    columns: epochs
    published: published/wsca_rmdl_table2.csv
  table3:
    title: "Table 3: RMDL by folds and epochs"
    metric: [accuracy, sensitivity, specificity, dice, balanced_accuracy, auc]
    methods: [wsca_rmdl, adam_rmdl, adam_wsca_rmdl]
    where: {scheme: kfold}
    rows: [method, metric, folds]
    columns: epochs
    published: published/wsca_rmdl_table3.csv
  table5:
    title: "Table 5: All methods by training share"
    metric: [accuracy, sensitivity, specificity, dice, balanced_accuracy, auc]
    where: {scheme: holdout, epochs: 100}
    rows: [metric, train]
    published: published/wsca_rmdl_table5.csv
  table6:
    title: "Table 6: All methods by folds"
    metric: [accuracy, sensitivity, specificity, dice, balanced_accuracy, auc]
    where: {scheme: kfold, epochs: 100}
    rows: [metric, folds]
    published: published/wsca_rmdl_table6.csv
  table8:
    title: "Table 8: All methods with 90% for training, and with 9 folds"
    metric: [accuracy, sensitivity, specificity, dice, balanced_accuracy, auc]
    where: {train: 0.9, folds: 9, epochs: 100}
    rows: [scheme, metric]
    published: published/wsca_rmdl_table8.csv
  table9:
    title: "Table 9: Seconds to train and test on one of 9 folds, without the steps for each image"
    metric: seconds
    where: {scheme: kfold, folds: 9, epochs: 100}
    rows: method
    columns: metric
    published: published/wsca_rmdl_table9.csv
