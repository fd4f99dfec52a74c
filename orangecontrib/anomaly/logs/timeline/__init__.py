"""What Incident Timeline works out: from a request, by one of two sources, to a `Timeline`."""
