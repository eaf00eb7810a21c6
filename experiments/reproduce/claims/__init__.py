"""What has been published, and how each figure is measured afresh."""
