"""The loop: resolve what is wanted, observe what there is, plan, run the first action, and go round again."""
