"""The methods that TRACE is compared with. docs/baselines.md states each one's departures."""
