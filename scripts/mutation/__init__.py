"""Measures the conformance suite by the mutants of jevjudge that it kills."""
