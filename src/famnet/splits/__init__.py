"""Ways to divide proteins between training and testing."""
