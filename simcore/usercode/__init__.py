"""Fingerprints the user's own code, and tracks when each part of it first ran."""

from simcore.usercode.calls import CallTracker, GameCode
from simcore.usercode.fingerprints import Fingerprint, Fingerprints, fingerprint_data, fingerprint_files

__all__ = ["CallTracker", "Fingerprint", "Fingerprints", "GameCode", "fingerprint_data", "fingerprint_files"]
