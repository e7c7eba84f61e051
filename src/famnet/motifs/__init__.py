"""The motifs that a network's filters have learned, and motifs found by other means."""
