"""What all experiments share, from a config through play and storage to a report.

`loading` turns a file or a mapping into a validated config, `kinds` finds the experiment that it
names, and `running` plays that and writes the result folder.
"""
