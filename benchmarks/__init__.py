"""Speed, as ratios taken in one run. `docs/speed.md` has the figures and how to get them."""
