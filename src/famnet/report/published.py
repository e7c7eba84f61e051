"""Figures quoted from the DeepFam paper (Seo et al. 2018, Section 2.3.1 and Table 2)."""

SOURCE = "cog2014"
MAX_LENGTH = 1000

# (proteins, families) after each filter.
COUNTS = {
    "in exactly one COG": (1_674_176, 4_659),
    "length <= 1000": (1_652_408, 4_655),
    "family size >= 100": (1_565_976, 2_892),
    "family size >= 250": (1_389_595, 1_796),
    "family size >= 500": (1_129_428, 1_074),
}

DATASETS = "COG-500-1074", "COG-250-1796", "COG-100-2892"
ACCURACY = {
    "DeepFam": (95.40, 94.08, 91.40),
    "pHMM": (91.75, 91.78, 91.67),
    "3-mer LR": (85.59, 81.15, 75.44),
    "Protvec LR": (47.34, 41.76, 37.05),
}
