"""Proofs: testing one judge against another, on labels that neither has seen."""
