"""From YAML, flags or a mapping to a validated config."""
