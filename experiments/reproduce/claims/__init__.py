"""What has been published, and how each figure is measured afresh.

The CSV files are the tables of Gaur, *How long is a game of Uno?* (arXiv:2610.14076, CC BY 4.0;
data MIT), unchanged. Only `text.csv` is ours: it lists the figures that the paper's text gives.
"""
