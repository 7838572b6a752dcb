"""The host's side of the agent. All that a guest says is capped and checked before it is believed."""
