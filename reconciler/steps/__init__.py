"""Acting in a guest: one function for each verb of the step vocabulary."""
