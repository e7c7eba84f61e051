"""Profile HMMs: aligning a family, building its profile, and a library of them on disk."""
