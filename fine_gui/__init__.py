"""Run the FINE fake-alignment evaluation, audit its judge and export corrected labels."""

__version__ = "0.1.0"
