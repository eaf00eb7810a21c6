"""What a run has counted, and the result folder that keeps it.

`ledger` holds the counts in memory, `store` writes them and the report's files to the folder, and
`migrate` brings the folders of earlier releases up to date.
"""
