"""Anomaly detection for Orange."""
