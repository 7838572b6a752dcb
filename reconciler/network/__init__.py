"""The guest's network: a gateway for each machine, which is all that the guest can reach."""
