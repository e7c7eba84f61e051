"""Profile HMMs: aligning families, building profiles, and scoring proteins against them."""
