"""What all experiments share: from a config, through play and storage, to a report."""
