"""YAML to a validated design, and back."""
