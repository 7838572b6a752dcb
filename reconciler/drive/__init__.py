"""An artwork's own folder, which outlives its machine: originals, journal, evidence, rescues, and its CD."""
