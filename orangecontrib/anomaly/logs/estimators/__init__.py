"""One machine's readings as arrays. Nothing here imports Orange."""
