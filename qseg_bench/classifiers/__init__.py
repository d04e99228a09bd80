"""Classifiers of whole images, and the splits that they are fitted and tested on."""
