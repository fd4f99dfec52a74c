"""The spelling by which texts are compared. Models store its digests, so it is fixed for good."""

import unicodedata


def canonical(text: object) -> str:
    """One spelling for texts that differ in case, spacing or the encoding of accents."""
    plain = unicodedata.normalize("NFKC", str(text)).replace("\ufeff", "")
    plain = " ".join(plain.casefold().split())
    try:
        number = float(plain)
    except ValueError:
        return plain
    # Long codes would lose digits as floats.
    return f"{number + 0.0:.15g}" if len(plain) <= 15 else plain
