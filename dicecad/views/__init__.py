"""Pictures, the report and the live preview."""
