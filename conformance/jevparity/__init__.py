"""The conformance kit for the Classifier and judge of ADR 0020."""

__version__ = "0.1.0"
