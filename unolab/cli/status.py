"""The exit statuses, apart from 0."""

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
