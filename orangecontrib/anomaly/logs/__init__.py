"""Incident Timeline: readings over time, what is expected of them, and the incidents in them."""
